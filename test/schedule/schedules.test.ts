import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { callsOf, emptySandbox, sandbox, speaker } from '../support/fixtures.js';
import { type Sandbox, until } from '../support/sandbox.js';
import { missSlots, YEAR, YEARLY } from './past.js';

const AUDIT = { name: 'audit', ...YEARLY, kickoff: 'Audit the dependencies' };
const RESEARCH_ONLY = { phases: { meeting: 'manual' } };

const projectsOf = async (box: Sandbox): Promise<string[]> =>
  (await box.status()).projects.map(({ project }) => project);
const log = (box: Sandbox): string => box.git('log', '--format=%B');

test('a new schedule starts nothing, shows its next run, and then commits nothing more', async () => {
  const box = await sandbox({ schedules: [{ ...AUDIT, timezone: 'Asia/Seoul' }] });
  await box.kickoff('run', '--once');
  const head = box.head();
  await box.kickoff('run', '--once');
  const { schedules, projects } = await box.status();
  expect(schedules).toMatchObject([{ name: 'audit', last_run: null, next_run: expect.stringMatching(/-12-31T15:00/) }]);
  expect([projects, box.head(), box.git('status', '--porcelain')]).toEqual([[], head, '']);
});

test('missed slots make one project, named after the last, and no restart or shallow clone makes another', async () => {
  const box = await sandbox({ schedules: [AUDIT] });
  missSlots(box, 'audit');
  await box.kickoff('run', '--once');
  await box.kickoff('run', '--once');
  expect((await box.status()).projects).toMatchObject([{ project: `audit-${YEAR}0101-0000`, topic: AUDIT.kickoff }]);
  const clone = emptySandbox(`file://${box.root}`, ['--depth', '1']);
  clone.env.TZ = 'Pacific/Auckland';
  await clone.kickoff('run', '--once');
  expect(clone.head()).toBe(box.head());
});

test('a changed expression counts from now, and a schedule that is removed is forgotten', async () => {
  const box = await sandbox({ schedules: [{ ...AUDIT, cron: '0 0 2 1 *' }] });
  missSlots(box, 'audit');
  await box.kickoff('run', '--once');
  expect(await projectsOf(box)).toEqual([]);
  await box.configure({});
  await box.kickoff('run', '--once');
  expect(box.exists('memory/schedules/audit.json')).toBe(false);
});

test('a damaged record is reported and left as it is', async () => {
  const box = await sandbox({ schedules: [AUDIT] });
  box.drop({ 'memory/schedules/audit.json': '{"version":' });
  await box.kickoff('run', '--once');
  expect((await box.status()).problems).toMatchObject([{ path: 'memory/schedules/audit.json' }]);
  expect(box.read('memory/schedules/audit.json')).toBe('{"version":');
});

test.each([
  ['cron: "0 25 * * *"', /line 4.*hour/],
  ['cron: "0 9 * * *"\n    timezone: Asia/Soul', /line 5.*time zone/],
  ['cron: "0 9 * * *"\n    idea: Another', /line 5.*one thing/],
])('%j is a configuration error with its line', async (lines, message) => {
  const box = await sandbox();
  box.write('daemon.config.yaml', `schedules:\n  - name: audit\n    kickoff: Audit\n    ${lines}\n`);
  expect(await box.try('run', '--once')).toMatchObject({ code: 1, stderr: expect.stringMatching(message) });
});

test('a daemon skips slots while the last one calls models, and starts one again afterwards', async () => {
  const box = await sandbox();
  box.write('../hold-researcher');
  const schedules = [{ name: 'often', cron: '*/2 * * * * *', kickoff: 'Audit' }];
  await box.configure({ providers: { one: speaker(box) }, kickoff: RESEARCH_ONLY, schedules });
  await box.daemon();
  await until(() => log(box).split('skip the slot').length > 2);
  expect(await projectsOf(box)).toHaveLength(1);
  rmSync(box.path('../hold-researcher'));
  await until(async () => (await projectsOf(box)).length > 1);
});

test('a slot that passes while the daemon is stalled is made up for, once', async () => {
  const box = await sandbox();
  const daemon = await box.daemon();
  const slot = new Date(Date.now() + 6000);
  const cron = `${slot.getUTCSeconds()} ${slot.getUTCMinutes()} ${slot.getUTCHours()} * * *`;
  await box.configure({ schedules: [{ ...AUDIT, cron }] });
  await until(() => log(box).includes('add the schedule audit'));
  daemon.child.kill('SIGSTOP');
  await until(() => Date.now() > slot.getTime() + 1500);
  daemon.child.kill('SIGCONT');
  await until(() => log(box).includes('open the project'));
  await daemon.stop();
  await box.kickoff('run', '--once');
  expect(await projectsOf(box)).toHaveLength(1);
});

test('a held phase calls no model before its time, and runs at it', async () => {
  const box = await sandbox();
  const hold = { name: 'night', project: 'billing', phase: 0 };
  const config = { providers: { one: speaker(box) }, kickoff: RESEARCH_ONLY };
  await box.configure({ ...config, schedules: [{ ...hold, ...YEARLY }] });
  await box.kickoff('new', 'Export invoices', '--project', 'billing');
  await box.kickoff('run', '--once');
  expect((await box.project('billing')).waiting_for).toContain(`${YEAR + 1}-01-01 00:00 UTC`);
  expect(callsOf(box)).toEqual([]);
  await box.configure({ ...config, schedules: [{ ...hold, cron: '*/3 * * * * *' }] });
  await box.daemon();
  await until(() => log(box).includes('finish research'));
  expect(log(box)).toContain('release research (night)');
});

test.each(['idea', 'review'])('a schedule starts one %s', async (kind) => {
  const box = await sandbox();
  await box.configure({
    providers: { one: speaker(box, 'one'), two: speaker(box, 'two') },
    review: { noticeSeconds: 0 },
    schedules: [{ name: '주간', ...YEARLY, [kind]: 'Keep the job queue in Postgres or in Redis' }],
  });
  missSlots(box, '주간');
  await box.kickoff('run', '--once');
  const { started } = JSON.parse(box.read('memory/schedules/주간.json')).last_run;
  expect((await box.status()).runs).toMatchObject([{ kind, run: started }]);
});

test("an automatic idea's project is named after the slot, and its jobs make slots skip too", async () => {
  const box = await sandbox();
  box.write('../hold-researcher');
  await box.configure({
    providers: { one: speaker(box, 'one'), two: speaker(box, 'two') },
    schedules: [{ name: 'weekly', ...YEARLY, idea: 'Export invoices as CSV', auto: true }],
  });
  missSlots(box, 'weekly');
  const daemon = await box.daemon();
  await until(() => callsOf(box).some(({ role }) => role === 'researcher'));
  await daemon.stop('SIGKILL');
  expect(await projectsOf(box)).toEqual([`weekly-${YEAR}0101-0000`]);
  missSlots(box, 'weekly');
  expect(await box.kickoff('run', '--dry-run')).toContain(`(weekly-${YEAR}0101-0000 is under way)`);
});
