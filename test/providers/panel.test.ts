import { existsSync, readdirSync, readFileSync, renameSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { problem } from '../../src/core/problem.js';
import { Interrupted } from '../../src/core/speaker.js';
import type { TurnEvent } from '../../src/providers/panel.js';
import { type Bench, bench, failureOf, node, textOf, turn } from './bench.js';

/** Notes each call, then does what the prompt's last word says. */
const SCRIPT = `
const fs = require('fs');
const word = fs.readFileSync(0, 'utf8').split(/\\s/).pop();
fs.appendFileSync('calls', word + '\\n');
if (word === 'fail') { console.error('no luck with ' + process.env.MY_API_KEY); process.exit(7); }
if (word === 'hang') setInterval(() => {}, 1000);
else if (word === 'wait') setInterval(() => fs.existsSync('go') && (console.log('went'), process.exit()), 10);
else if (word === 'huge') console.log('x'.repeat(9 * 2 ** 20));
else if (word !== 'nothing') console.log('about ' + word);
`;

function scripted(budget: object = {}, settings: object = {}): Bench & { calls(): string[] } {
  const mine = { kind: 'command', command: node(SCRIPT), ...settings };
  const made = bench({ providers: { mine }, budget }, { MY_API_KEY: 'key-1234567890' });
  const log = join(made.root, 'calls');
  return { ...made, calls: () => (existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n') : []) };
}

test('a script gets the prompt, the role and the schema, and runs in the root', async () => {
  const script = `const fs = require('fs'), env = process.env;
    console.log(JSON.stringify([fs.readFileSync(0, 'utf8'), env.KICKOFF_ROLE, fs.readFileSync(env.KICKOFF_SCHEMA, 'utf8'), process.cwd()]))`;
  const { open, root } = bench({ providers: { mine: { kind: 'command', command: node(script) } } });
  const reply = await open().speaker.ask(turn('왜?', { role: 'judge', schema: { type: 'object' } }));
  expect(JSON.parse(textOf(reply))).toEqual(['Be brief.\n\n왜?', 'judge', '{"type":"object"}', root]);
});

test('a recorded turn is replayed for nothing, even when the run is paused', async () => {
  const { open, calls } = scripted({ callsPerRun: 1 });
  const first = await open().speaker.ask(turn('a'));
  const events: TurnEvent[] = [];
  const again = open({ try: 2, wanted: () => false, onTurn: (event) => events.push(event) });
  expect(await again.speaker.ask(turn('a'))).toEqual(first);
  expect(calls()).toEqual(['a']);
  expect(again.spend().calls).toBe(1);
  expect(events).toMatchObject([{ type: 'finished', provider: 'mine', replayed: true, ok: true }]);
});

test('another run, role, seat or prompt is another turn', async () => {
  const { open, calls } = scripted();
  const turns = [turn('a'), turn('b'), turn('a', { role: 'judge' }), turn('a', { seat: 'design' })];
  for (const each of turns) await open().speaker.ask(each);
  await open({ run: 'other' }).speaker.ask(turn('a'));
  expect(calls()).toHaveLength(5);
});

test('failures and repairs are replayed in their own try and asked anew in the next', async () => {
  const { open, calls } = scripted();
  for (const attempt of [1, 1, 2]) {
    await open({ try: attempt }).speaker.ask(turn('fail'));
    await open({ try: attempt }).speaker.ask(turn('mend', { repair: true }));
  }
  expect(calls()).toEqual(['fail', 'mend', 'fail', 'mend']);
});

test('a failing script is reported with its status and words, redacted and without a key', async () => {
  const { speaker } = scripted().open({ redact: async (text) => text.replace('luck', '****') });
  expect(failureOf(await speaker.ask(turn('fail')))).toMatchObject({
    class: 'execution_error',
    exitCode: 7,
    message: 'mine exited with status 7: no **** with [REDACTED].',
  });
  expect(textOf(await speaker.ask(turn('luck')))).toBe('about ****\n');
});

test('an empty answer and one past 8 MiB are failures', async () => {
  const { speaker } = scripted().open();
  expect(failureOf(await speaker.ask(turn('nothing'))).class).toBe('empty_output');
  expect(failureOf(await speaker.ask(turn('huge'))).message).toContain('8 MiB');
});

test('nothing is called or counted when the run is not wanted, aborted or distrusted', async () => {
  const { open, calls, providers } = scripted();
  const changed = problem('untrusted', 'a.mjs', 'It has changed.', 'Trust it.');
  await expect(open({ wanted: () => false }).speaker.ask(turn())).rejects.toBeInstanceOf(Interrupted);
  await expect(open({ signal: AbortSignal.abort() }).speaker.ask(turn())).rejects.toBeInstanceOf(Interrupted);
  await expect(open({ distrust: () => changed }).speaker.ask(turn())).rejects.toMatchObject({ reason: changed });
  expect([calls(), providers.spending().calls]).toEqual([[], 0]);
});

test('budgets hold for parallel calls and across restarts', async () => {
  const { open, calls, providers } = scripted({ callsPerRun: 2, callsPerDay: 3 });
  const { speaker } = open();
  const results = await Promise.allSettled(['a', 'b', 'c'].map((word) => speaker.ask(turn(word))));
  expect(results[2]).toMatchObject({ reason: { reason: { code: 'budget_run' } } });
  await open({ run: 'next' }).speaker.ask(turn('d'));
  await expect(open({ run: 'next' }).speaker.ask(turn('e'))).rejects.toMatchObject({ reason: { code: 'budget_day' } });
  expect(calls().sort()).toEqual(['a', 'b', 'd']);
  expect(providers.spending()).toMatchObject({ calls: 3, usd: null });
});

test('a provider that timed out is left out of that run and cools down, until a retry or a longer timeout', async () => {
  const { open, calls, providers } = scripted();
  const quick = { timeoutSeconds: 0.3 };
  expect(failureOf(await open().speaker.ask(turn('hang', quick))).code).toBe('provider_timeout');
  expect(failureOf(await open().speaker.ask(turn('a'))).class).toBe('timeout');
  expect(failureOf(await open({ run: 'later' }).speaker.ask(turn('b', quick))).code).toBe('provider_cooling');
  expect(providers.health()).toMatchObject([{ provider: 'mine', why: { class: 'timeout' } }]);
  expect(textOf(await open({ run: 'patient' }).speaker.ask(turn('c')))).toBe('about c\n');
  expect(providers.health()).toEqual([]);
  expect(textOf(await open({ try: 2 }).speaker.ask(turn('a')))).toBe('about a\n');
  expect(calls().filter((word) => word !== 'hang')).toEqual(['c', 'a']);
});

test('an abort interrupts calls in flight and in the queue, and records neither', async () => {
  const { open, calls, root } = scripted({}, { concurrency: 1 });
  const stop = new AbortController();
  const { speaker } = open({ signal: stop.signal });
  const replies = Promise.allSettled([speaker.ask(turn('wait')), speaker.ask(turn('queued'))]);
  await vi.waitFor(() => expect(calls()).toEqual(['wait']), 30_000);
  stop.abort();
  expect(await replies).toMatchObject([{ reason: expect.any(Interrupted) }, { reason: expect.any(Interrupted) }]);
  writeFileSync(join(root, 'go'), '');
  expect(textOf(await open().speaker.ask(turn('wait')))).toBe('went\n');
});

test('a cancelled turn fails alone and does not count against its provider', async () => {
  const { open, calls } = scripted();
  const stop = new AbortController();
  const { speaker } = open();
  const reply = speaker.ask(turn('hang', { signal: stop.signal }));
  await vi.waitFor(() => expect(calls()).toEqual(['hang']), 30_000);
  stop.abort();
  expect(failureOf(await reply).class).toBe('strategy_cancelled');
  expect((await speaker.ask(turn('a'))).ok).toBe(true);
});

test('closing waits until a call in flight is recorded', async () => {
  const { open, calls, root } = scripted();
  const panel = open();
  void panel.speaker.ask(turn('wait'));
  await vi.waitFor(() => expect(calls()).toEqual(['wait']), 30_000);
  writeFileSync(join(root, 'go'), '');
  await panel.close();
  expect(textOf(await open({ wanted: () => false }).speaker.ask(turn('wait')))).toBe('went\n');
});

test('an answer that cannot be written is kept, and is not paid for again', async () => {
  const { open, calls, stateDir } = scripted();
  const [turns, aside] = [join(stateDir, 'turns'), join(stateDir, 'aside')];
  const redact = async (text: string): Promise<string> => {
    renameSync(turns, aside);
    writeFileSync(turns, 'in the way');
    return text;
  };
  await expect(open({ redact }).speaker.ask(turn('a'))).rejects.toThrow('ENOTDIR');
  rmSync(turns);
  renameSync(aside, turns);
  expect(textOf(await open().speaker.ask(turn('a')))).toBe('about a\n');
  expect(calls()).toEqual(['a']);
});

test('pruning drops only journals older than 30 days', async () => {
  const { open, calls, providers, stateDir } = scripted();
  await open({ run: 'old' }).speaker.ask(turn('a'));
  const then = new Date(Date.now() - 31 * 86_400_000);
  for (const name of readdirSync(join(stateDir, 'turns'))) utimesSync(join(stateDir, 'turns', name), then, then);
  await open().speaker.ask(turn('b'));
  providers.prune();
  await open({ run: 'old' }).speaker.ask(turn('a'));
  await open().speaker.ask(turn('b'));
  expect(calls()).toEqual(['a', 'b', 'a']);
});
