import fs from 'node:fs';
import { expect, test } from 'vitest';
import { request } from '../support/papers.js';
import { until } from '../support/sandbox.js';
import { age, OPEN, panel, reportsOf } from './panel.js';

const TOPIC = 'Postgres or DynamoDB for orders?';

test('the command prints the report, and commits it with the receipt and the transcript', async () => {
  const { box, calls } = await panel();
  const printed = await box.kickoff('review', TOPIC);
  const [report = ''] = reportsOf(box);
  expect(report).toMatch(/^---\nversion: 1\ntype: review\n/);
  expect(report).toContain(printed);
  expect(printed).toContain(`**Topic:** ${TOPIC}\n**Participants:** a, b, c\n**Rounds:** 2`);
  expect(printed).toMatch(/### Agreements\n\n- Proposal[\s\S]*### Disagreements[\s\S]*direction\n\n> Take the boring/);
  for (const part of ['Position', 'Reasons', 'Risks', 'Alternatives', 'Common ground'])
    expect(printed).toContain(`**${part}:**`);
  expect(calls.map(({ turn }) => turn)).toEqual([1, 1, 1, 2, 2, 2, 'synthesis']);
  expect(box.git('ls-files', '.autopus')).toMatch(/receipt.json\n.*state.json\n.*transcript.md$/);
  expect(box.git('status', '--porcelain')).toBe('');
});

test('speakers who never agree get three rounds and one synthesis, and their dissent is kept', async () => {
  const made = await panel();
  made.quarrel = true;
  expect(await made.box.kickoff('review', TOPIC)).toMatch(/\*\*Rounds:\*\* 3[\s\S]*against: a\)/);
  expect(made.calls).toHaveLength(10);
});

test('a dropped Korean request, saved by Notepad, gives a Korean report and advises the project of its name', async () => {
  const { box } = await panel();
  const saved = Buffer.from('\ufeff주문 저장소로 Postgres와 DynamoDB 중 무엇을 쓸까?\r\n', 'utf16le');
  box.drop(request('orders'));
  await box.kickoff('run', '--once');
  box.drop({ 'memory/events/orders.review.txt': saved });
  await box.kickoff('run', '--once');
  expect(reportsOf(box)[0]).toMatch(
    /## Multi-LLM Review 결과\n\n\*\*주제:\*\* 주문.*\n\*\*참여:\*\* a, b, c\n\*\*라운드:\*\* 2[\s\S]*### 합의 사항[\s\S]*### 미합의 \/ 주의 사항[\s\S]*### 권장 방향/,
  );
  expect(box.read('memory/kickoff/orders/advice.md')).toContain('Take the boring option.');
  expect(box.exists('memory/events/archive/orders.review.txt')).toBe(true);
});

test('the speakers are told the work, the decision, options, constraints, related code and earlier decisions', async () => {
  const { box, calls } = await panel();
  box.drop({ 'docs/orders.md': OPEN, 'src/orders.js': 'export const saveOrder = 1;\n', 'src/logo.js': 'paint();\n' });
  box.git('add', '.');
  box.git('commit', '-qm', 'Add code');
  await box.kickoff('review', '--file', 'docs/orders.md');
  age(box, 31);
  await box.kickoff('-C', 'docs', 'review', TOPIC, '--file', 'orders.md');
  const { prompt = '', schema } = calls.findLast(({ turn }) => turn === 1) ?? {};
  expect(prompt).toMatch(
    /Current work[^#]*# Order storage[\s\S]*Decision needed[\s\S]*## Options[^#]*DynamoDB[^#]*## Constraints[^#]*seven years[^#]*## Related code: src\/orders.js[^#]*saveOrder[^#]*## Earlier decisions[^#]*boring option/,
  );
  expect(prompt).not.toContain('paint()');
  expect(schema?.properties).toMatchObject({
    reasons: { minItems: 2, maxItems: 3 },
    risks: { minItems: 1, maxItems: 2 },
  });
  expect(reportsOf(box)).toHaveLength(2);
});

test('a similar topic reuses the result for 30 minutes, unless a fresh one is asked for', async () => {
  const { box, calls } = await panel();
  const first = await box.kickoff('review', TOPIC);
  age(box, 29);
  const again = JSON.parse(await box.kickoff('review', 'Orders: DynamoDB vs PostgreSQL', '--json'));
  expect([again.report, again.reused, calls.length]).toEqual([first.trim(), expect.stringMatching(/^review-/), 7]);
  age(box, 2);
  await box.kickoff('review', TOPIC);
  await box.kickoff('review', TOPIC, '--fresh');
  expect([calls.length, reportsOf(box).length]).toEqual([21, 3]);
});

test('two requests on one topic share one debate', async () => {
  const { box, calls } = await panel();
  box.drop({ 'memory/events/one.review': TOPIC, '.autopus/events/two.review.md': TOPIC });
  await box.kickoff('run', '--once');
  expect([(await box.status()).runs.map(({ state }) => state), calls.length]).toEqual([['done', 'done'], 7]);
});

test('after a kill, the same command finishes the first run and pays for no answered turn again', async () => {
  const made = await panel();
  made.mishap = ({ turn }) => (turn === 'synthesis' ? new Promise(() => {}) : undefined);
  const running = made.box.launch(['review', TOPIC]);
  await until(() => made.calls.length === 7);
  await running.stop('SIGKILL');
  made.mishap = () => undefined;
  expect(await made.box.kickoff('review', TOPIC)).toContain('boring option');
  expect(made.calls.slice(7).map(({ turn }) => turn)).toEqual(['synthesis']);
});

test("the command follows a daemon, and the command's variables still choose speakers and rounds", async () => {
  const { box, calls } = await panel();
  await box.daemon();
  const env = { AUTO_MULTI_LLM_REVIEW_SPEAKERS: 'c, nobody,a', AUTO_MULTI_LLM_REVIEW_MAX_ROUNDS: '1' };
  const { stdout } = await box.launch(['review', TOPIC], { env }).finished;
  expect(stdout).toContain('**Participants:** c, a\n**Rounds:** 1');
  expect(calls).toHaveLength(3);
});

test('a mistake is named, leaves nothing behind and costs nothing', async () => {
  const { box, calls } = await panel();
  box.write('.env', 'A=1');
  fs.symlinkSync('.env', box.path('link.md'));
  const head = box.head();
  const cases: [string[], number, string, Record<string, string>?][] = [
    [[], 2, 'nothing to review'],
    [[TOPIC, '--file', 'gone.md'], 1, 'no such file'],
    [[TOPIC, '--file', '../home/.gitconfig'], 1, 'outside the repository'],
    [[TOPIC, '--file', '.env'], 1, 'holds secrets'],
    [[TOPIC, '--file', 'link.md'], 1, 'symbolic link'],
    [[TOPIC, '--providers', 'a,d'], 2, 'no provider "d"'],
    [[TOPIC], 1, 'at least 4 speakers', { AUTO_MULTI_LLM_REVIEW_MIN_SPEAKERS: '4' }],
    [[TOPIC], 1, 'MAX_ROUNDS is "many"', { AUTO_MULTI_LLM_REVIEW_MAX_ROUNDS: 'many' }],
  ];
  for (const [args, code, cause, env] of cases) {
    const result = await box.launch(['review', ...args], { env }).finished;
    expect([result.code, result.stderr]).toEqual([code, expect.stringContaining(cause)]);
  }
  expect([box.head(), box.git('status', '--porcelain'), calls]).toEqual([head, '?? .env\n?? link.md', []]);
});

test('a dropped request that cannot be used stays, and status says why', async () => {
  const { box } = await panel({}, ['a']);
  box.drop({ 'memory/events/db.review': TOPIC, 'memory/events/odd.review': '---\nrounds: 40\n---\nWhy?' });
  await box.kickoff('run', '--once');
  expect((await box.status()).problems).toMatchObject([
    { code: 'too_few_providers', path: 'memory/events/db.review' },
    { code: 'invalid_request', path: 'memory/events/odd.review' },
  ]);
});
