import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { emptySandbox } from '../support/fixtures.js';
import type { Sandbox } from '../support/sandbox.js';
import { configOf, direct, FIRST, IDEA, ideaBox } from './bench.js';

const UNASKED = { idea: { waitSeconds: 0 } };

async function saved(box: Sandbox, idea: string): Promise<string | undefined> {
  return /^ {2}(\S+BS-\d+\.md)$/m.exec(await box.kickoff('idea', idea, '--strategy', 'fastest'))?.[1];
}

describe('a BS file', () => {
  test('goes to the one module that it is about, else to the root, under the next number of all', async () => {
    const box = await ideaBox({}, UNASKED);
    box.drop({
      'billing/package.json': '{}',
      'billing/invoices.js': 'export const invoices = [];',
      'search/go.mod': 'module search',
      'search/ranking.go': 'package ranking',
      'search/.autopus/brainstorms/BS-041.md': '# BS-041: Old',
      '.autopus/brainstorms/BS-AREA-900.md': '# Named',
    });
    box.git('add', '.');
    box.git('commit', '-qm', 'Add modules');
    box.drop({ 'nested/.git': 'gitdir: ../elsewhere' });
    expect(await saved(box, IDEA)).toBe('billing/.autopus/brainstorms/BS-042.md');
    expect(await saved(box, 'Speed up nested')).toBe('.autopus/brainstorms/BS-043.md');
    direct(box, { framing: { files: ['search/ranking.go'] } });
    expect(await saved(box, 'Put billing hits first in the ranking')).toBe('.autopus/brainstorms/BS-044.md');
    expect(box.read('.autopus/brainstorms/BS-044.md')).toContain('**Modules**: billing, search');
  });

  test('that git ignores is written, keeps its number when deleted, and can be planned from', async () => {
    const box = await ideaBox({}, UNASKED);
    box.write('.gitignore', '.autopus/brainstorms/\n');
    expect(await saved(box, IDEA)).toBe(FIRST);
    expect(box.git('ls-files', FIRST)).toBe('');
    expect((await box.status()).problems).toMatchObject([{ code: 'ignored_file', path: FIRST }]);
    expect(await box.kickoff('plan', '--from-idea', '1')).toContain('● plan');
    box.git('clean', '-qfX', FIRST);
    expect(await saved(box, IDEA)).toBe('.autopus/brainstorms/BS-002.md');
  });

  test('from each of two clones at once survives under a number of its own', async () => {
    const first = await ideaBox();
    const origin = join(first.base, 'origin.git');
    await first.configure({ ...configOf(first), ...UNASKED, git: { remote: 'origin' } });
    first.git('clone', '-q', '--bare', '.', origin);
    first.git('remote', 'add', 'origin', origin);
    const second = emptySandbox(origin);
    await second.kickoff('trust', '--yes');
    await Promise.all([saved(first, 'Export apples'), saved(second, 'Export pears')]);
    const show = (number: number): string =>
      first.git('-C', origin, 'show', `main:.autopus/brainstorms/BS-00${number}.md`);
    expect([1, 2].map((number) => /^> Export (apples|pears)/m.exec(show(number))?.[1]).sort()).toEqual([
      'apples',
      'pears',
    ]);
  });
});
