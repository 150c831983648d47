import { inTurn, type Row, timeKickoff, timeProcess } from './measure.js';
import { populated } from './repositories.js';

export async function start(): Promise<Row[]> {
  const box = await populated(1000);
  const contenders = {
    node: () => timeProcess(box, 'node', '-e', ''),
    help: () => timeKickoff(box, '--help'),
    status: () => timeKickoff(box, 'status'),
  };
  const { node, help, status } = await inTurn(20, contenders, 2);
  const baseline = { name: "`node -e ''`", values: node };
  return [
    { work: '`--help`', unit: 'ms', ours: help, baseline, goal: { most: 2 } },
    { work: '`status`, 1,000 projects', unit: 'ms', ours: status, baseline, goal: { most: 6 } },
  ];
}
