import { expect, it } from 'vitest';
import { LIMITS, MIB } from '../../src/core/limits.js';
import { sandbox } from '../support/fixtures.js';
import { PLAN, wholeKickoff } from '../support/papers.js';

/** A reader that outgrows its input runs out of this heap, or never ends. */
const CAPPED = { env: { NODE_OPTIONS: '--max-old-space-size=768' } };
const numbered = (count: number, line: (n: number) => string): string =>
  Array.from({ length: count }, (_, n) => line(n)).join('\n');

const REQUEST = 'memory/events/p.kickoff';
const STATE = 'memory/kickoff/p/kickoff-state.json';
const CONFIG = 'daemon.config.yaml';
const PLAN_FILE = 'memory/plans/p/plan.md';
const BOMB = `a0: &a0 x\n${numbered(40, (n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`)}`;

it.each([
  ['a state of over 1 MiB', STATE, ' '.repeat(MIB + 1), '1 MiB'],
  ['a configuration of over 1 MiB', CONFIG, '#'.repeat(MIB + 1), '1 MiB'],
  ['a marker of over 1 MiB', 'memory/events/p-phase0.done', 'x'.repeat(MIB + 1), '1 MiB'],
  ['a document of over 8 MiB', PLAN_FILE, 'x'.repeat(8 * MIB + 1), '8 MiB'],
  ['front matter of over 1 MiB', PLAN_FILE, PLAN.replace('kind', `#${'x'.repeat(MIB)}\nkind`), '1 MiB'],
  ['two million list items', PLAN_FILE, '- a\n'.repeat(2_000_000), '500,000'],
  ['a deep state', STATE, '['.repeat(100_000), '64 levels'],
  ['a configuration that is deep by indentation', CONFIG, numbered(900, (n) => `${' '.repeat(n)}a:`), '64 levels'],
  ['an alias bomb', REQUEST, `---\n${BOMB}\n---\nTopic`, 'alias'],
  ['a key that is there twice', CONFIG, 'language: en\nlanguage: ko\n', 'line 2'],
  ['17 personas', CONFIG, `kickoff:\n  personas:\n${numbered(17, (n) => `    - p${n}`)}`, '16'],
  ['11 rounds', 'memory/events/r.review', '---\nrounds: 11\n---\nTopic', '10'],
])('refuses %s, and names the cause', async (_, path, text, cause) => {
  const box = await sandbox();
  box.drop({ ...wholeKickoff('p'), [path]: text });
  const { stdout } = await box.launch(['run', '--dry-run'], CAPPED).finished;
  const { stderr, signal } = await box.launch(['run', '--once'], CAPPED).finished;
  expect(signal).toBeNull();
  expect((stdout + stderr).split('\n').find((line) => line.includes(`${path}: `))).toContain(cause);
  expect(box.read(path) === text).toBe(true);
});

it.each([
  ['a request with 80,000 keys', REQUEST, `---\n${numbered(80_000, (n) => `note${n}: v`)}\n---\nTopic`],
  ['front matter of a million blank lines', REQUEST, `---\n${'\n'.repeat(1_000_000)}task: p\n---\nTopic`],
  ['a plan of 8 MiB', PLAN_FILE, `${PLAN}\n## More\n\n`.padEnd(LIMITS.documentBytes, 'A line of ordinary prose.\n')],
  ['a plan that never closes a mark', PLAN_FILE, `${PLAN}\n${'[TODO `` <!- [a(**'.repeat(100_000)}`],
])('reads %s', async (_, path, text) => {
  const box = await sandbox();
  box.drop({ ...wholeKickoff('p'), [path]: text });
  expect((await box.launch(['run', '--once'], CAPPED).finished).code).toBe(0);
  expect(await box.project('p')).toMatchObject({ state: 'approval', problems: [] });
});
