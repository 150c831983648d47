import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { isProblem } from '../../src/core/problem.js';
import { Budget } from '../../src/providers/budget.js';
import { Ledger } from '../../src/providers/ledger.js';
import { type Bench, bench, isRunning, node, scratch, textOf, turn } from './bench.js';

function callers({ root, stateDir }: Bench, config: object): (run: string, prompts: string[]) => ChildProcess {
  const outfile = join(scratch(), 'caller.mjs');
  const entryPoints = [join(import.meta.dirname, 'caller.ts')];
  buildSync({ entryPoints, outfile, bundle: true, format: 'esm', platform: 'node', external: ['@ai-sdk/*'] });
  return (run, prompts) => {
    const argument = JSON.stringify({ root, stateDir, config, run, prompts });
    const child = spawn(process.execPath, [outfile, argument], { env: {}, stdio: 'ignore' });
    onTestFinished(() => void child.kill());
    return child;
  };
}

test('after SIGKILL no provider runs on, no recorded turn is called again, and the broken one still counts', async () => {
  const script = `const fs = require('fs'); fs.appendFileSync('calls', process.pid + '\\n');
    if (fs.readFileSync(0, 'utf8').endsWith('hang')) setInterval(() => {}, 1000); else console.log(process.pid)`;
  const config = { providers: { mine: { kind: 'command', command: node(script) } } };
  const made = bench(config);
  const calls = (): number[] => readFileSync(join(made.root, 'calls'), 'utf8').trim().split('\n').map(Number);
  const caller = callers(made, config)('run', ['first', 'hang']);
  await vi.waitFor(() => expect(calls()).toHaveLength(2), 30_000);
  caller.kill('SIGKILL');
  await vi.waitFor(() => expect(calls().filter(isRunning)).toEqual([]), 30_000);
  const { speaker, spend } = made.open();
  expect(Number(textOf(await speaker.ask(turn('first'))))).toBe(calls()[0]);
  expect([calls().length, spend().calls]).toEqual([2, 2]);
});

test('processes that race for a budget never pass it', async () => {
  const command = ['/bin/sh', '-c', 'echo call >> calls; echo yes'];
  const config = { providers: { mine: { kind: 'command', command } }, budget: { callsPerDay: 25 } };
  const made = bench(config);
  const start = callers(made, config);
  const prompts = Array.from({ length: 20 }, (_, index) => `question ${index}`);
  await Promise.all(['a', 'b', 'c'].map((run) => once(start(run, prompts), 'exit')));
  expect(readFileSync(join(made.root, 'calls'), 'utf8')).toBe('call\n'.repeat(25));
  expect(made.providers.spending().calls).toBe(25);
});

test('whatever the restarts and torn lines, exactly the calls that fit are granted', () => {
  const count = fc.nat(8);
  const steps = fc.array(fc.record({ run: fc.constantFrom('a', 'b', 'c'), torn: fc.boolean() }), { maxLength: 20 });
  const property = fc.property(count, count, fc.nat(3), steps, (callsPerRun, callsPerDay, elsewhere, asked) => {
    const folder = scratch();
    const granted: string[] = [];
    for (const { run, torn } of asked) {
      if (torn) appendFileSync(join(folder, run), '{"version":1,"id":"to');
      const budget = new Budget(folder, () => ({ calls: elsewhere, usd: 0, runCalls: 0 }));
      const limits = { callsPerRun, callsPerDay, usdPerDay: 1 };
      const result = budget.reserve({
        provider: 'it',
        estimate: undefined,
        limits,
        run: new Ledger(join(folder, run)),
        runId: run,
      });
      const fits =
        granted.filter((name) => name === run).length < callsPerRun && granted.length + elsewhere < callsPerDay;
      expect(!isProblem(result)).toBe(fits);
      if (fits) granted.push(run);
      expect(budget.spending().calls).toBe(granted.length + elsewhere);
    }
  });
  fc.assert(property, { seed: 3, numRuns: 40 });
});

test("the day's budget is renewed at midnight UTC, and a run's is not", () => {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.parse('2030-01-01T23:59:00Z') });
  onTestFinished(() => void vi.useRealTimers());
  const folder = scratch();
  const budget = new Budget(folder);
  const limits = { callsPerRun: 2, callsPerDay: 1, usdPerDay: 1 };
  const run = new Ledger(join(folder, 'run'));
  const reserve = (): unknown => budget.reserve({ provider: 'it', estimate: undefined, limits, run, runId: 'run' });
  expect([reserve(), reserve()]).toMatchObject([{ settle: expect.anything() }, { code: 'budget_day' }]);
  vi.setSystemTime(Date.parse('2030-01-02T00:00:00Z'));
  expect([reserve(), reserve()]).toMatchObject([{ settle: expect.anything() }, { code: 'budget_run' }]);
});
