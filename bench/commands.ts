import { inTurn, type Row, timeKickoff, timeProcess } from './measure.js';
import { copyOf, populated } from './repositories.js';

export async function start(): Promise<Row[]> {
  const box = await populated(1000);
  const changing = copyOf(box);
  const contenders = {
    node: () => timeProcess(box, 'node', '-e', ''),
    help: () => timeKickoff(box, '--help'),
    status: () => timeKickoff(box, 'status'),
    changed(round: number): Promise<number> {
      changing.write(`memory/events/project-${round}-phase0.done`);
      return timeKickoff(changing, 'status');
    },
  };
  const { node, help, status, changed } = await inTurn(20, contenders, 2);
  const baseline = { name: "`node -e ''`", values: node };
  return [
    { work: '`--help`', unit: 'ms', ours: help, baseline, goal: { most: 2 } },
    {
      work: '`status`, 1,000 projects, nothing changed since the last',
      unit: 'ms',
      ours: status,
      baseline,
      goal: { most: 6 },
    },
    { work: '`status`, 1,000 projects, after a change', unit: 'ms', ours: changed, baseline, goal: { most: 6 } },
  ];
}
