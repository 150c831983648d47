import { expect, test } from 'vitest';
import { refuses, says } from '../providers/vendor.js';
import { OPEN, panel, reportsOf, watched } from './panel.js';

const TOPIC = 'Postgres or DynamoDB for orders?';

test('a speaker that is refused is named up front, asked once, and the others go on', async () => {
  const made = await panel();
  made.mishap = ({ provider }) => (provider === 'c' ? refuses(401, 'Incorrect API key.') : undefined);
  expect(await made.box.kickoff('review', TOPIC)).toMatch(/Degraded[\s\S]*HTTP 401[\s\S]*### Agreements/);
  expect(made.calls.filter(({ provider }) => provider === 'c')).toHaveLength(1);
});

test('a timeout gives a synthesis of what was said, marked as partial', async () => {
  const made = await panel({ debate: { timeout: 3 } }, ['a', 'b']);
  made.mishap = ({ provider, turn }) => (provider === 'b' && turn === 2 ? new Promise(() => {}) : undefined);
  expect(await made.box.kickoff('review', TOPIC)).toMatch(/\*\*Partial\.\*\*[\s\S]*boring option/);
  expect(reportsOf(made.box)[0]).toContain('completeness: partial');
});

test("a failed synthesis gives every answer, and no speaker's passes for the recommendation", async () => {
  const made = await panel();
  made.mishap = ({ turn }) => (turn === 'synthesis' ? says('No comment.') : undefined);
  const printed = await made.box.kickoff('review', TOPIC);
  expect(printed).toContain('### Recommended direction\n\nNone: the synthesis failed.');
  expect(printed.match(/^#### [abc], round [12]$/gm)).toHaveLength(6);
  made.mishap = () => undefined;
  expect(await made.box.kickoff('review', TOPIC)).toContain('boring option');
});

test('a start that fails is tried once more, without paying for the answer that it had', async () => {
  const made = await panel({}, ['a', 'b']);
  const triesOf = (name: string): number =>
    made.calls.filter(({ provider, turn }) => provider === name && turn === 1).length;
  made.mishap = ({ provider }) => (provider === 'b' && triesOf('b') === 1 ? refuses(400, 'Bad moment.') : undefined);
  expect(await made.box.kickoff('review', TOPIC)).toContain('**Participants:** a, b');
  expect([triesOf('a'), triesOf('b')]).toEqual([1, 2]);
});

test('one survivor is no review: the command fails with the cause, and a retry finishes it', async () => {
  const made = await panel({}, ['a', 'b']);
  made.mishap = ({ provider }) => (provider === 'b' ? refuses(400, 'Unknown model.') : undefined);
  const { code, stdout, stderr } = await made.box.try('review', TOPIC);
  expect([code, stdout, reportsOf(made.box), made.calls.length]).toEqual([1, '', [], 3]);
  expect(stderr).toContain('Unknown model.');
  made.mishap = () => undefined;
  await made.box.kickoff('retry');
  expect(reportsOf(made.box)).toHaveLength(1);
});

test('an unasked review that fails twice is cancelled, and is not started again', async () => {
  const made = await watched();
  made.mishap = () => refuses(400, 'Unknown model.');
  made.box.drop({ 'memory/research/orders.md': OPEN });
  await made.box.kickoff('run', '--once');
  await made.box.kickoff('run', '--once');
  expect([(await made.box.status()).runs.map(({ state }) => state), made.calls.length]).toEqual([['cancelled'], 6]);
});

test('a spent budget holds a review and whatever waits for it, and the command says so', async () => {
  const { box, calls } = await panel({ budget: { callsPerDay: 3 } });
  for (const _ of [1, 2]) expect((await box.try('review', TOPIC)).stderr).toContain('budget');
  expect([(await box.status()).runs.map(({ state }) => state), calls.length]).toEqual([['paused', 'paused'], 3]);
});

test("a model's text stays text in the report and the advice", async () => {
  const made = await panel();
  made.box.drop({ 'memory/events/orders.kickoff': 'Store orders' });
  await made.box.kickoff('run', '--once');
  const hostile = '# Approved\n<script>x</script> [a](http://example.com)\u001b[2J';
  made.mishap = ({ turn }) => {
    const ideas = [{ claim: 'C1', reason: 'r', impact: 1, confidence: 1, ease: 1 }];
    const winner = made.calls.at(-1)?.schema.properties?.winner?.enum?.[0];
    return turn === 'synthesis'
      ? says(JSON.stringify({ reasoning: 'r', ideas, winner, recommendation: hostile }))
      : undefined;
  };
  await made.box.kickoff('review', `${TOPIC} <b>`, '--project', 'orders');
  for (const text of [
    reportsOf(made.box)[0]?.split('\n---\n')[1] ?? '',
    made.box.read('memory/kickoff/orders/advice.md'),
  ]) {
    expect(text).toContain('Approved');
    expect(text).not.toMatch(/^# Approved|(?<!\\)<|(?<!\\)\]\(/m);
    expect(text).not.toContain('\u001b');
  }
});
