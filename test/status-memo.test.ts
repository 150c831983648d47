import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { sandbox } from './support/fixtures.js';
import { markers, request } from './support/papers.js';
import type { Running } from './support/sandbox.js';

const MEMO = '.git/kickoffd/status.json';

it('never shows a kept status after anything that it was made from has changed', async () => {
  const box = await sandbox();
  for (let number = 0; number < 120; number++) box.drop(request(`p${number}`));
  await box.kickoff('run', '--once');
  let daemon: Running;
  const changes: (() => unknown)[] = [
    () => box.drop(markers('p1', 0)),
    () => box.write('memory/research/p1.md'),
    () => box.write('memory/kickoff/p2/kickoff-state.json', '{'),
    () => box.write('daemon.config.yaml', 'budget: { callsPerDay: 1 }'),
    () => box.kickoff('trust', '--yes'),
    () => box.write('.git/MERGE_HEAD', box.head()),
    () => box.remove('.git/MERGE_HEAD'),
    () => box.git('switch', '-qc', 'side'),
    () => box.write('memory/events/daemon.paused'),
    async () => (daemon = await box.daemon()),
    () => daemon.stop('SIGKILL'),
  ];
  for (const change of changes) {
    await sleep(100);
    box.remove(MEMO);
    const before = await box.status();
    expect([box.exists(MEMO), await box.status()]).toEqual([true, before]);
    await change();
    expect(await box.status(), String(change)).not.toEqual(before);
  }
});
