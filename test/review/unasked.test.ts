import fs from 'node:fs';
import { expect, test } from 'vitest';
import { emptySandbox } from '../support/fixtures.js';
import { until } from '../support/sandbox.js';
import { age, OPEN, OTHER, panel, reportsOf, SETTLED, watched } from './panel.js';

const NOTE = 'memory/research/orders.md';

test('a running daemon announces a new document in a new folder, reviews it once, and then is idle', async () => {
  const { box, calls } = await panel();
  const daemon = await box.daemon();
  box.write('.autopus/specs/orders/storage.md', OPEN);
  await until(() => daemon.output().includes('record the review'), 'the review', 9000);
  await daemon.stop();
  const notices = daemon.output().match(/Auto-triggering.*/g);
  expect(notices).toEqual([expect.stringMatching(/review: "Order storage.*kickoff cancel review-.*line 3/)]);
  expect(reportsOf(box)[0]).toMatch(/### Why it was reviewed\n\n- Uncertain language, line 3: We are not sure/);
  const head = box.head();
  age(box, 600);
  box.drop({ 'memory/notes/copy.md': reportsOf(box)[0] ?? '', 'memory/notes/done.md': SETTLED });
  await box.kickoff('run', '--once');
  expect([box.git('rev-parse', 'HEAD~'), calls.length]).toEqual([head, 7]);
  expect(box.git('status', '--porcelain')).toBe('?? .autopus/specs/\n?? memory/notes/');
});

test('what was there before the first run is left alone, also when it moves, until it changes', async () => {
  const { box, calls } = await panel();
  box.drop({ [NOTE]: OPEN, 'memory/research/login.md': OTHER });
  box.git('add', NOTE);
  box.git('commit', '-qm', 'Add a note');
  await box.kickoff('run', '--once');
  fs.renameSync(box.path(NOTE), box.path('memory/research/moved.md'));
  await box.kickoff('run', '--once');
  expect(calls).toEqual([]);
  box.drop({ 'memory/research/login.md': `${OTHER}\nPasskeys may be a third option.\n` });
  await box.kickoff('run', '--once');
  expect(reportsOf(box)).toEqual([expect.stringContaining('file: memory/research/login.md')]);
});

test('a fresh shallow clone knows the baseline, what was reviewed and what it may reuse', async () => {
  const { box, calls } = await watched();
  const runner = async (files: Record<string, string>): Promise<void> => {
    box.drop(files);
    box.git('add', '.');
    box.git('commit', '-qm', 'Write');
    const clone = emptySandbox(`file://${box.root}`, ['--depth', '1']);
    await clone.kickoff('trust', '--yes');
    await clone.kickoff('run', '--once');
    box.git('pull', '-q', '--ff-only', clone.root, 'main');
  };
  await runner({ [NOTE]: OPEN });
  await runner({ 'memory/notes/same.md': OPEN.replace('We are not sure', 'It is unclear') });
  expect([(await box.status()).runs.map(({ state }) => state), calls.length]).toEqual([['done', 'done'], 7]);
  age(box, 31);
  await runner({ [NOTE]: `${OPEN}\n## Thanks\n\nTo the people who read it.\n` });
  expect(calls).toHaveLength(7);
});

test('a review that is cancelled in its notice costs nothing, and an edit does not bring it back', async () => {
  const { box, calls } = await watched({ review: { noticeSeconds: 3600 } });
  box.drop({ [NOTE]: OPEN });
  await box.kickoff('run', '--once');
  const [run] = (await box.status()).runs;
  expect(run).toMatchObject({ state: 'waiting', next: `kickoff cancel ${run?.run}` });
  await box.kickoff('cancel', run?.run ?? '');
  box.drop({ [NOTE]: OPEN.replace('We are not sure', 'It is unclear') });
  await box.kickoff('run', '--once');
  expect([(await box.status()).runs.map(({ state }) => state), calls]).toEqual([['cancelled'], []]);
});

test('a choice that is settled during the notice is not reviewed, and one that a person asks about starts at once', async () => {
  const { box, calls } = await watched({ review: { noticeSeconds: 3600 } });
  box.drop({ [NOTE]: OPEN, 'memory/research/login.md': OTHER });
  await box.kickoff('run', '--once');
  expect(await box.kickoff('review', '--file', 'memory/research/login.md')).toContain('boring option');
  box.drop({ [NOTE]: SETTLED });
  age(box, 61);
  await box.kickoff('run', '--once');
  expect((await box.status()).runs.map(({ state }) => state).sort()).toEqual(['cancelled', 'done', 'done']);
  expect(calls).toHaveLength(7);
});

test('a document that was just written is left until it has gone quiet', async () => {
  const { box } = await watched({ review: { quietSeconds: 3600 } });
  box.drop({ [NOTE]: OPEN });
  expect(await box.kickoff('run', '--dry-run')).not.toContain('announce');
  const earlier = new Date(Date.now() - 3_700_000);
  fs.utimesSync(box.path(NOTE), earlier, earlier);
  expect(await box.kickoff('run', '--dry-run')).toContain('announce a review');
});

test.each<[string, string[], Record<string, string>]>([
  ['one speaker', ['a'], {}],
  ['the variable that turns it off', ['a', 'b'], { AUTO_MULTI_LLM_REVIEW_ENABLED: 'False' }],
  ['fewer speakers than the variable asks for', ['a', 'b'], { AUTO_MULTI_LLM_REVIEW_MIN_SPEAKERS: '3' }],
  ['a variable that cannot be understood', ['a', 'b'], { AUTO_MULTI_LLM_REVIEW_ENABLED: 'nope' }],
])('with %s there is no call and no commit', async (_, names, env) => {
  const { box, calls } = await panel({}, names);
  const head = box.head();
  await box.launch(['run', '--once'], { env }).finished;
  box.drop({ [NOTE]: OPEN });
  await box.launch(['run', '--once'], { env }).finished;
  expect([box.head(), calls]).toEqual([head, []]);
});
