import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { type Feed, type Launch, type ProcessResult, resolveCommand, runProcess } from '../../src/providers/process.js';
import { isRunning, node, scratch } from './bench.js';

function run(script: string, options: Partial<Launch & Feed> = {}): Promise<ProcessResult> {
  return runProcess({ command: node(script), cwd: scratch(), env: {}, timeoutSeconds: 60, ...options });
}

const STUBBORN = `process.on('SIGTERM', () => {}); setInterval(() => {}, 1000);`;
const child = (options: string): string =>
  `require('child_process').spawn(process.execPath, ['-e', ${JSON.stringify(STUBBORN)}], ${options})`;

test('a program that reads to the end of its input gets there, with or without input', async () => {
  const echo = 'process.stdin.pipe(process.stdout)';
  const input = '회의 '.repeat(100_000);
  expect(await run(echo, { input })).toMatchObject({ started: true, exitCode: 0, stdout: input });
  expect(await run(echo)).toMatchObject({ exitCode: 0, stdout: '' });
});

test('a program that ignores a large input still gives its status', async () => {
  expect(await run('process.exit(3)', { input: 'x'.repeat(4_000_000) })).toMatchObject({ exitCode: 3 });
});

test('arguments reach the program as they are', async () => {
  const { stdout } = await run('', { command: [...node('console.log(process.argv[1])'), '$(id); `id` *'] });
  expect(stdout).toBe('$(id); `id` *\n');
});

test.each([['/no/such/program'], [''], ['a\0b']])('the program %j is reported as not started', async (program) => {
  const result = await run('', { command: [program] });
  expect(result).toMatchObject({ started: false, exitCode: null });
  expect(result.stderr).not.toBe('');
});

test('an abort ends the whole tree, also children in other groups that ignore SIGTERM', async () => {
  const cwd = scratch();
  const stop = new AbortController();
  const pids = `[process.pid, ${child('{}')}.pid, ${child('{ detached: true }')}.pid]`;
  const result = run(`${STUBBORN} require('fs').writeFileSync('pids', JSON.stringify(${pids}))`, {
    cwd,
    signal: stop.signal,
  });
  const tree: number[] = await vi.waitFor(() => JSON.parse(readFileSync(join(cwd, 'pids'), 'utf8')), 30_000);
  stop.abort();
  expect(await result).toMatchObject({ aborted: true, timedOut: false, exitCode: null });
  await vi.waitFor(() => expect(tree.filter(isRunning)).toEqual([]), 10_000);
});

test('a timeout is reported as one', async () => {
  expect(await run(STUBBORN, { timeoutSeconds: 0.2 })).toMatchObject({ timedOut: true, exitCode: null });
});

test('a background child does not hold up the result, and stays unless the process is contained', async () => {
  const script = `const child = ${child("{ stdio: 'inherit' }")}; child.unref(); console.log(child.pid)`;
  const kept = Number((await run(script)).stdout);
  onTestFinished(() => void process.kill(kept, 'SIGKILL'));
  const ended = Number((await run(script, { contained: true })).stdout);
  await vi.waitFor(() => expect([kept, ended].map(isRunning)).toEqual([true, false]), 10_000);
});

test('of long output the end is kept, and endless output ends a contained process', async () => {
  const long = await run(`console.log('x'.repeat(300000) + 'end')`, { limitBytes: 8 });
  expect(long).toMatchObject({ exitCode: 0, overflowed: true, stdout: 'xxxxend\n' });
  const endless = `setInterval(() => console.log('x'.repeat(9999)))`;
  expect(await run(endless, { limitBytes: 99, contained: true })).toMatchObject({ overflowed: true, timedOut: false });
});

test('only arguments that start with ./ resolve against the root', () => {
  expect(resolveCommand(['node', './a.mjs', 'b/c'], '/repo')).toEqual(['node', resolve('/repo/a.mjs'), 'b/c']);
});
