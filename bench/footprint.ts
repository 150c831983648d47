import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { modelServer } from '../test/support/model-server.js';
import { until } from '../test/support/sandbox.js';
import { cpuMilliseconds, inTurn, type Row, residentMegabytes } from './measure.js';
import { afterwards, clearAway, daemonOf, plainWatcher, populated, projectName, times } from './repositories.js';

async function started(start: () => Promise<ChildProcess>): Promise<{ ms: number; megabytes: number }> {
  const begun = performance.now();
  const child = await start();
  const result = { ms: performance.now() - begun, megabytes: residentMegabytes(child.pid) };
  child.kill();
  await once(child, 'close');
  return result;
}

export async function ready(): Promise<Row[]> {
  const rows: Row[] = [];
  for (const [projects, most] of [
    [1000, 1],
    [10_000, 0.5],
  ] as const) {
    const box = await populated(projects);
    const contenders = { ours: () => started(() => daemonOf(box)), theirs: () => started(() => plainWatcher(box)) };
    const { ours, theirs } = await inTurn(5, contenders, 1);
    for (const [what, key, unit] of [
      ['Ready', 'ms', 'ms'],
      ['Memory when ready', 'megabytes', 'MB'],
    ] as const) {
      const baseline = { name: 'chokidar on all of `memory/`', values: theirs.map((one) => one[key]) };
      const work = `${what}, ${projects.toLocaleString('en')} open projects`;
      rows.push({ work, unit, ours: ours.map((one) => one[key]), baseline, goal: { most } });
    }
    const both = await Promise.all([daemonOf(box), plainWatcher(box)]);
    await sleep(60_000);
    const [resting = 0, other = 0] = both.map(({ pid }) => residentMegabytes(pid));
    const baseline = { name: 'the same', values: [other] };
    rows.push({ work: 'Memory a minute later', unit: 'MB', ours: [resting], baseline, goal: { most } });
    await clearAway();
  }
  return rows;
}

export async function idle(): Promise<Row[]> {
  const server = await modelServer(0);
  afterwards(server.close);
  const providers = { one: server.provider('one'), two: server.provider('two') };
  const box = await populated(1000, 0, { providers, kickoff: { phases: { research: 'manual' } } });
  const { pid } = await daemonOf(box);
  await sleep(15_000);
  const [head, before] = [box.head(), cpuMilliseconds(pid)];
  await sleep(60_000);
  const made = Number(box.git('rev-list', '--count', `${head}..`)) + server.calls.length;
  return [
    {
      work: 'Idle for a minute, 1,000 projects',
      unit: '% of a core',
      ours: [(cpuMilliseconds(pid) - before) / 600],
      goal: { most: 0.5 },
    },
    { work: 'Commits and calls in that minute', unit: '', ours: [made], goal: { most: 0 } },
  ];
}

/** Pauses and resumes 100 projects, 50 times each. */
export async function endurance(): Promise<Row[]> {
  const box = await populated(100);
  const { pid } = await daemonOf(box);
  const megabytes: number[] = [];
  let peak = 0;
  for (let round = 0; round < 100; round++) {
    const paths = times(100, (n) => `memory/events/${projectName(n)}.${round % 2 ? 'resume' : 'pause'}`);
    for (const path of paths) box.write(path);
    await until(() => !paths.some((path) => box.exists(path)));
    peak = Math.max(peak, residentMegabytes(pid));
    if (round !== 19 && round !== 99) continue;
    await sleep(4000);
    megabytes.push(residentMegabytes(pid));
  }
  const baseline = { name: 'after 2,000', values: megabytes.slice(0, 1) };
  return [
    {
      work: 'Memory at rest after 10,000 transitions',
      unit: 'MB',
      ours: megabytes.slice(1),
      baseline,
      goal: { most: 1.1 },
    },
    { work: 'Its peak meanwhile', unit: 'MB', ours: [peak] },
  ];
}
