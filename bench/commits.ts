import assert from 'node:assert';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Sandbox } from '../test/support/sandbox.js';
import { inTurn, type Row, timeProcess, timeToCommit } from './measure.js';
import { copyOf, daemonOf, plainWatcher, populated, projectName, times } from './repositories.js';

const marker = (number: number): string => `memory/events/${projectName(number)}-phase0.done`;
const BARE_GIT = 'git add memory && git commit -qm Add';

async function dropped(box: Sandbox, number: number, then?: () => unknown): Promise<number> {
  await sleep(250);
  return timeToCommit(box.path('.git'), () => {
    fs.writeFileSync(box.path(marker(number)), '');
    return then?.();
  });
}

function advanced(box: Sandbox): number {
  return box.git('log', '--format=%B').match(/^Kickoff-Transition: finish research/gm)?.length ?? 0;
}

export async function small(): Promise<Row[]> {
  const box = await populated(22, 100);
  const other = copyOf(box);
  await Promise.all([daemonOf(box), plainWatcher(other)]);
  const { ours, theirs } = await inTurn(20, { ours: (n) => dropped(box, n), theirs: (n) => dropped(other, n) }, 2);
  assert.equal(advanced(box), 22);
  const baseline = { name: 'chokidar, simple-git `add` and `commit`', values: theirs };
  return [{ work: 'Marker to commit, 100 files', unit: 'ms', ours, baseline, goal: { most: 0.5 } }];
}

export async function large(): Promise<Row[]> {
  const box = await populated(1000, 50_000);
  const other = copyOf(box);
  await daemonOf(box);
  const bare = (n: number): Promise<number> => dropped(other, n, () => timeProcess(other, 'sh', '-c', BARE_GIT));
  const { ours, theirs } = await inTurn(20, { ours: (n) => dropped(box, n), theirs: bare }, 2);
  assert.equal(advanced(box), 22);
  const baseline = { name: 'bare `git add && git commit`', values: theirs };
  return [{ work: 'Marker to commit, 50,000 files, 1,000 projects', unit: 'ms', ours, baseline, goal: { most: 0.5 } }];
}

export async function burst(): Promise<Row[]> {
  const source = await populated(1000);
  let written: [string, string][] = [];
  const contenders = {
    async ours(): Promise<number> {
      const box = copyOf(source);
      await daemonOf(box);
      await sleep(1000);
      const drop = (): unknown => times(1000, (n) => fs.writeFileSync(box.path(marker(n)), ''));
      const ms = await timeToCommit(box.path('.git'), drop, () => advanced(box) === 1000);
      while (box.exists('.git/index.lock')) await sleep(20);
      const paths = box.git('diff', '--name-only', source.head()).split('\n');
      written = paths.filter((path) => !path.includes('/meetings/')).map((path) => [path, box.read(path)]);
      await box.dispose();
      return ms;
    },
    async theirs(): Promise<number> {
      const box = copyOf(source);
      await sleep(1000);
      assert.equal(written.length, 3000);
      const ms = await timeToCommit(box.path('.git'), () => {
        for (const [path, text] of written) fs.writeFileSync(box.path(path), text);
        return timeProcess(box, 'sh', '-c', BARE_GIT);
      });
      await box.dispose();
      return ms;
    },
  };
  const { ours, theirs } = await inTurn(5, contenders);
  const baseline = { name: 'writing 3,000 of those files, one bare commit', values: theirs };
  return [{ work: '1,000 markers at once (4,000 files)', unit: 'ms', ours, baseline, goal: { most: 2.5 } }];
}
