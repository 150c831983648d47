import { expect, test } from 'vitest';
import { emptySandbox } from '../support/fixtures.js';
import { documents, markers, meeting, request } from '../support/papers.js';
import { until } from '../support/sandbox.js';
import { age, OPEN, OTHER, panel, reportsOf, watched } from './panel.js';

const NOTE = 'memory/research/orders.md';

test('phases go on while a review hangs, and its result then reaches the approval request', async () => {
  const made = await watched();
  const { box } = made;
  let release = (): void => undefined;
  const held = new Promise<undefined>((resolve) => {
    release = () => resolve(undefined);
  });
  made.mishap = () => held;
  await box.daemon();
  box.drop({ ...request('orders'), [NOTE]: OPEN });
  await until(() => made.calls.length === 3);
  box.drop({ ...meeting('orders'), ...documents('orders') });
  box.drop(markers('orders', 0, 1, 2));
  const page = 'memory/kickoff/orders/approval-request.md';
  await until(() => box.exists(page));
  expect(box.read(page)).not.toContain('boring option');
  release();
  await until(() => box.read(page).includes('boring option'));
  expect(await box.project('orders')).toMatchObject({ state: 'approval' });
});

test("advice goes into the next phase's prompts, and the templates for people set off no review", async () => {
  const { box, calls } = await watched({ kickoff: { phases: { research: 'manual', documents: 'manual' } } });
  box.drop({ ...request('orders', 'Postgres or DynamoDB for the order schema?'), [NOTE]: OPEN });
  await box.kickoff('run', '--once');
  await box.kickoff('done', 'orders', '0');
  expect(calls[7]?.prompt).toMatch(/Advice from reviews[\s\S]*boring option/);
  expect(box.read('memory/kickoff/orders/brief.md')).toContain('boring option');
  await box.kickoff('run', '--once');
  const checklist = 'memory/plans/orders/checklist.md';
  box.drop({ [checklist]: box.read(checklist).replace('[TODO]', 'Create the table.') });
  await box.kickoff('run', '--once');
  expect([
    (await box.project('orders')).phase,
    calls.filter(({ schema }) => schema.properties?.reasons).length,
  ]).toEqual([2, 6]);
});

test("two projects with one open choice both get the advice of one review, above a person's own notes", async () => {
  const { box, calls } = await watched();
  box.drop({ ...request('orders'), ...request('refunds'), [NOTE]: OPEN, 'memory/plans/refunds/notes.md': OPEN });
  box.drop({ 'memory/kickoff/orders/advice.md': 'Ask finance.\n' });
  await box.kickoff('run', '--once');
  expect(box.read('memory/kickoff/orders/advice.md')).toMatch(/boring option[\s\S]*Ask finance/);
  expect(box.read('memory/kickoff/refunds/advice.md')).toContain('boring option');
  expect(calls).toHaveLength(7);
});

test('an agent that answers every review with an edit gets three a day', async () => {
  const { box } = await watched();
  for (const rival of ['MySQL', 'MongoDB', 'Cassandra', 'SQLite']) {
    box.drop({ [NOTE]: OPEN.replace('DynamoDB', rival) });
    await box.kickoff('run', '--once');
  }
  expect(reportsOf(box)).toHaveLength(3);
});

test("past the day's allowance a review waits for the next day, among many documents that need none", async () => {
  const { box } = await watched({ review: { noticeSeconds: 0, perDay: 1 } });
  const plain = Array.from({ length: 400 }, (_, n) => [`memory/notes/${n}.md`, `# Note ${n}\n\nAll is well.\n`]);
  box.drop({ ...Object.fromEntries(plain), [NOTE]: OPEN, 'memory/research/login.md': OTHER });
  expect((await box.try('run', '--once')).stderr).toContain('Its review waits');
  expect(reportsOf(box)).toHaveLength(1);
  age(box, 24 * 60 + 1);
  await box.kickoff('run', '--once');
  expect(reportsOf(box)).toHaveLength(2);
});

test('a damaged ledger stops reviews, and is neither reset nor overwritten', async () => {
  const { box, calls } = await watched();
  box.drop({ 'memory/specs/review-ledger.json': '{"version": 1, "rec', [NOTE]: OPEN });
  expect((await box.try('run', '--once')).stderr).toContain('review-ledger.json');
  expect([box.read('memory/specs/review-ledger.json'), calls]).toEqual(['{"version": 1, "rec', []]);
});

test('two daemons on one remote take one baseline and pay for one review', async () => {
  const { box, calls } = await panel({ git: { remote: 'origin', pollSeconds: 1 } });
  const origin = `${box.base}/origin.git`;
  box.git('clone', '-q', '--bare', '.', origin);
  box.git('remote', 'add', 'origin', origin);
  const [other, author] = [emptySandbox(origin), emptySandbox(origin)];
  await other.kickoff('trust', '--yes');
  await Promise.all([box.daemon(), other.daemon()]);
  const pushed = (): string => box.git('-C', origin, 'log', '--format=%s');
  await until(() => pushed().includes('need no review'));
  author.git('pull', '-q');
  author.write(NOTE, OPEN);
  author.git('add', '.');
  author.git('commit', '-qm', 'Add a note');
  author.git('push', '-q');
  await until(() => [box, other].every((host) => reportsOf(host).length === 1));
  expect([pushed().match(/need no review|announce a review|record the review/g)?.length, calls.length]).toEqual([3, 7]);
});
