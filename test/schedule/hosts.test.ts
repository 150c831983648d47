import { expect, test } from 'vitest';
import { callsOf, emptySandbox, sandbox, speaker } from '../support/fixtures.js';
import { type Sandbox, until } from '../support/sandbox.js';
import { missSlots, YEARLY } from './past.js';

/** Three daemons, in three time zones, that share a copy of the repository as their remote. */
async function startHosts(box: Sandbox): Promise<{ log(): string; stop(): Promise<unknown> }> {
  box.git('clone', '-q', '--bare', '.', '../remote.git');
  const KICKOFF_TRUST = (await box.kickoff('trust', '--digest')).trim();
  const daemons = await Promise.all(
    ['UTC', 'Asia/Seoul', 'America/New_York'].map((TZ) =>
      emptySandbox(box.path('../remote.git')).daemon([], { env: { TZ, KICKOFF_TRUST } }),
    ),
  );
  return {
    log: () => box.git('-C', '../remote.git', 'log', '--format=%B'),
    stop: () => Promise.all(daemons.map((daemon) => daemon.stop())),
  };
}

const SHARED = { git: { remote: 'origin', pollSeconds: 0.5 }, kickoff: { phases: { meeting: 'manual' } } };

test('a slot that three hosts find due is run once, and told once', async () => {
  const box = await sandbox();
  box.write('../tell.sh', `echo "$KICKOFF_EVENT" >> ${box.base}/told\n`);
  await box.configure({
    ...SHARED,
    providers: { one: speaker(box) },
    schedules: [{ name: 'audit', ...YEARLY, kickoff: 'Audit the dependencies' }],
    notify: [{ command: ['sh', box.path('../tell.sh')] }],
  });
  missSlots(box, 'audit');
  const hosts = await startHosts(box);
  await until(() => box.exists('../told'));
  await hosts.stop();
  box.git('pull', '-q', '../remote.git', 'main');
  expect((await box.status()).projects).toMatchObject([{ phase: 1 }]);
  expect([callsOf(box).length, box.read('../told')]).toEqual([1, 'phase_finished\n']);
});

test("hosts agree on a schedule's zone, and skip its slots while one of them calls models", async () => {
  const box = await sandbox();
  box.write('../hold-researcher');
  const schedules = [{ name: 'often', cron: '*/2 * * * * *', kickoff: 'Audit the dependencies' }];
  await box.configure({ ...SHARED, providers: { one: speaker(box) }, schedules });
  const hosts = await startHosts(box);
  await until(() => hosts.log().split('skip the slot').length > 4);
  expect(hosts.log()).not.toContain('change the schedule');
  box.git('pull', '-q', '../remote.git', 'main');
  expect([(await box.status()).projects.length, callsOf(box).length]).toEqual([1, 1]);
});
