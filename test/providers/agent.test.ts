import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { findProgram } from '../../src/providers/programs.js';
import { redact } from '../../src/repo/secrets.js';
import { plantTraps } from '../agents/hostile.js';
import { type Bench, bench, failureOf, isRunning, scratch, textOf, turn } from './bench.js';

/** Stands in for claude. It notes its start, and answers with its process ID and the files that it can see. */
const CLI = `
import fs from 'node:fs';
import { text } from 'node:stream/consumers';
fs.appendFileSync(process.argv[2], JSON.stringify({ pid: process.pid, cwd: process.cwd() }) + '\\n');
await text(process.stdin);
const paths = fs.readdirSync('.', { recursive: true }).filter((path) => !fs.lstatSync(path).isDirectory());
const files = Object.fromEntries(paths.map((path) => [path.normalize(), fs.readFileSync(path, 'utf8')]));
console.log('a warning');
console.log(JSON.stringify({ type: 'result', result: JSON.stringify({ pid: process.pid, files }), total_cost_usd: 0.6 }));
`;
const PATH = dirname(findProgram('git', process.env) as string);

function standIn(budget: object = {}): Bench & { starts(): { pid: number; cwd: string }[] } {
  const folder = scratch();
  const [script, log] = [join(folder, 'cli.mjs'), join(folder, 'starts')];
  writeFileSync(script, CLI);
  const it = { kind: 'claude', command: [process.execPath, script, log] };
  const starts = () =>
    readFileSync(log, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  return { ...bench({ providers: { it }, budget }, { PATH }), starts };
}

test('a prepared turn is answered by the process that was started early, and closing ends unused ones', async () => {
  const { open, starts, providers } = standIn();
  const panel = open();
  panel.speaker.prepare?.(turn());
  const [early] = await vi.waitFor(starts, 30_000);
  panel.speaker.prepare?.(turn('', { system: 'Never asked.' }));
  await vi.waitFor(() => expect(starts()).toHaveLength(2), 30_000);
  expect(providers.spending().calls).toBe(0);
  expect(JSON.parse(textOf(await panel.speaker.ask(turn())))).toEqual({ pid: early?.pid, files: {} });
  await panel.close();
  expect(starts().filter(({ pid, cwd }) => isRunning(pid) || existsSync(dirname(cwd)))).toEqual([]);
});

test('research sees committed text alone, redacted, and without the files of agents', async () => {
  const { open, root } = standIn();
  mkdirSync(join(root, '문서'));
  const extra = { '문서/회의 록.md': '합의', 'empty.txt': '', 'logo.png': 'a\0b', 'big.txt': 'x'.repeat(2 ** 20 + 1) };
  for (const [path, text] of Object.entries(extra)) writeFileSync(join(root, path), text);
  plantTraps(root);
  writeFileSync(join(root, 'empty.txt'), 'not committed');
  const reply = await open({ redact }).speaker.ask(turn('Look.', { research: true }));
  expect(JSON.parse(textOf(reply)).files).toEqual({
    'empty.txt': '',
    '문서/회의 록.md': '합의',
    'src/queue.ts': "export const queue = 'the-tracked-text';\nexport const token = '[REDACTED]';\n",
  });
});

test('research in a repository without a commit sees an empty folder', async () => {
  const { open, root } = standIn();
  execFileSync('git', ['init', '--quiet'], { cwd: root, env: { PATH }, stdio: 'ignore' });
  expect(JSON.parse(textOf(await open().speaker.ask(turn('Look.', { research: true })))).files).toEqual({});
});

test('a reported cost counts, and stands in for the cost of the next call', async () => {
  const { open, providers } = standIn({ usdPerDay: 1 });
  await open().speaker.ask(turn('a'));
  await expect(open().speaker.ask(turn('b'))).rejects.toMatchObject({ reason: { code: 'budget_day' } });
  expect(providers.spending().usd).toBe(0.6);
});

test('a CLI is never taken from the repository through a relative entry of PATH', async () => {
  const { open, root } = bench({ providers: { it: { kind: 'codex' } } }, { PATH: '.:' });
  writeFileSync(join(root, 'codex'), `#!/bin/sh\n: > ${root}/ran`, { mode: 0o755 });
  expect(failureOf(await open().speaker.ask(turn())).remedy).toContain('npm install -g @openai/codex');
  expect(readdirSync(root)).toEqual(['codex']);
});
