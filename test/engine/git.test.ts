import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { emptySandbox, sandbox } from '../support/fixtures.js';
import { markers, PLAN, request, research, wholeKickoff } from '../support/papers.js';
import { type Sandbox, until } from '../support/sandbox.js';

const STATE = 'memory/kickoff/search/kickoff-state.json';

function commit(box: Sandbox, path: string, text: string): void {
  box.write(path, text);
  box.git('add', path);
  box.git('commit', '-qm', `Change ${path}`);
}

function hook(box: Sandbox, name: string, script: string): void {
  box.write(`.git/hooks/${name}`, `#!/bin/sh\n${script}\n`);
  fs.chmodSync(box.path(`.git/hooks/${name}`), 0o755);
}

describe('committing', () => {
  it('leaves what the user staged, edited and stashed exactly as it is', async () => {
    const box = await sandbox();
    commit(box, 'app.js', 'one\n');
    box.write('app.js', 'stashed\n');
    box.git('stash');
    box.drop({ 'app.js': 'staged\n', 'memory/plans/search/plan.md': 'an early draft\n' });
    box.git('add', '.');
    box.drop({ ...wholeKickoff('search'), 'app.js': 'edited since\n', 'memory/notes.md': 'untracked\n' });
    box.git('add', 'memory/events/search.kickoff');
    await box.kickoff('run', '--once');
    await box.kickoff('approve', 'search', '--yes');
    expect(box.git('status', '--porcelain').split('\n')).toEqual([
      'MM app.js',
      'MM memory/plans/search/plan.md',
      '?? memory/notes.md',
    ]);
    expect(
      [':app.js', 'HEAD:app.js', 'stash:app.js', ':memory/plans/search/plan.md'].map((name) => box.git('show', name)),
    ).toEqual(['staged', 'one', 'stashed', 'an early draft']);
    expect([box.read('app.js'), box.read('memory/plans/search/plan.md')]).toEqual(['edited since\n', PLAN]);
    box.git('commit', '-qm', 'Mine');
    expect(box.git('show', '--format=', '--name-only')).toBe('app.js\nmemory/plans/search/plan.md');
  });

  it('puts its text beside a brief that the user has edited', async () => {
    const box = await sandbox();
    await box.kickoff('new', 'Search');
    box.drop({ ...research('search'), 'memory/kickoff/search/brief.md': 'my notes\n' });
    await box.kickoff('done', 'search', '0');
    expect(box.read('memory/kickoff/search/brief.md')).toBe('my notes\n');
    expect(box.read('memory/kickoff/search/proposals/brief.md')).toContain('Phase 1');
  });

  it('waits through a merge, a rebase, another branch and a foreign lock, says why, and then commits once', async () => {
    const box = await sandbox();
    commit(box, 'app.js', 'base\n');
    box.git('switch', '-qc', 'side');
    commit(box, 'app.js', 'side\n');
    box.git('switch', '-q', 'main');
    commit(box, 'app.js', 'main\n');
    await box.daemon();
    const conflict =
      (...args: string[]) =>
      () =>
        expect(() => box.git(...args)).toThrow();
    const cases: [string, () => void, () => void][] = [
      ['git_busy', conflict('merge', 'side'), () => box.git('merge', '--abort')],
      ['git_busy', conflict('rebase', 'side'), () => box.git('rebase', '--abort')],
      ['other_branch', () => box.git('switch', '-q', 'side'), () => box.git('switch', '-q', 'main')],
      ['index_locked', () => box.write('.git/index.lock', 'theirs'), () => fs.unlinkSync(box.path('.git/index.lock'))],
    ];
    const side = box.git('rev-parse', 'side');
    for (const [index, [code, begin, end]] of cases.entries()) {
      const before = box.git('rev-parse', 'main');
      begin();
      box.drop(request(`p${index}`));
      expect((await box.status()).problems.map((problem) => problem.code)).toContain(code);
      expect(box.git('rev-parse', 'main', 'side')).toBe(`${before}\n${side}`);
      end();
      await until(() => box.exists(`memory/kickoff/p${index}/brief.md`) && !box.exists('.git/index.lock'));
      expect(box.git('rev-parse', 'main~1')).toBe(before);
    }
  });

  it.each(['locked', 'prepared', 'moved', 'indexed', 'placed'])(
    'recovers from SIGKILL when the commit is %s',
    async (step) => {
      const box = await sandbox();
      const before = box.head();
      box.drop({ ...wholeKickoff('search'), 'mine.txt': 'staged\n' });
      box.git('add', 'mine.txt');
      expect(
        (await box.launch(['run', '--once'], { env: { KICKOFF_CRASH_AT: `commit:${step}` } }).finished).signal,
      ).toBe('SIGKILL');
      expect(box.exists('.git/index.lock')).toBe(true);
      await box.kickoff('run', '--once');
      expect([box.git('rev-parse', 'HEAD~1'), box.git('status', '--porcelain'), box.exists('.git/index.lock')]).toEqual(
        [before, 'A  mine.txt', false],
      );
      expect((await box.project('search')).state).toBe('approval');
    },
  );

  it('brings the index along after a crash, also when the user has deleted the lock and staged more', async () => {
    const box = await sandbox();
    box.drop(request('search'));
    await box.launch(['run', '--once'], { env: { KICKOFF_CRASH_AT: 'commit:moved' } }).finished;
    box.remove('.git/index.lock');
    box.write('mine.txt', 'mine');
    box.git('add', 'mine.txt');
    await box.kickoff('run', '--once');
    expect([box.git('status', '--porcelain'), box.exists(STATE)]).toEqual(['A  mine.txt', true]);
  });

  it('runs no hook unless hooks are trusted, and then obeys them and keeps the outputs', async () => {
    const box = await sandbox();
    for (const name of ['pre-commit', 'reference-transaction', 'post-index-change'])
      hook(box, name, `echo ${name} >> ../ran`);
    await box.kickoff('new', 'First');
    expect(box.exists('../ran')).toBe(false);
    await box.configure({ git: { hooks: true } });
    hook(box, 'pre-commit', 'echo "lint says no"; exit 1');
    const before = box.head();
    expect((await box.try('new', 'Search')).code).toBe(1);
    expect([box.head(), box.exists('memory/kickoff/search/brief.md')]).toEqual([before, true]);
    expect((await box.status()).problems[0]?.message).toContain('lint says no');
    hook(box, 'pre-commit', 'git diff --cached --name-only > ../seen');
    hook(box, 'commit-msg', 'echo "Checked: yes" >> "$1"');
    await box.kickoff('run', '--once');
    expect(box.read('../seen')).toContain(STATE);
    expect([box.git('log', '-1', '--format=%(trailers:key=Checked)'), box.git('status', '--porcelain')]).toEqual([
      'Checked: yes',
      '',
    ]);
  });

  it('signs, filters and converts line ends as git would, in a SHA-256 repository with a split index', async () => {
    const box = emptySandbox(undefined, ['--object-format=sha256']);
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', box.path('../key')]);
    box.write('../signers', `tester@example.com ${box.read('../key.pub')}`);
    const settings = {
      'commit.gpgsign': 'true',
      'gpg.format': 'ssh',
      'user.signingkey': box.path('../key'),
      'gpg.ssh.allowedSignersFile': box.path('../signers'),
      'core.autocrlf': 'true',
      'core.splitIndex': 'true',
      'filter.rot.clean': 'tr a-z n-za-m',
      'filter.rot.smudge': 'tr a-z n-za-m',
    };
    for (const [key, value] of Object.entries(settings)) box.git('config', key, value);
    commit(box, '.gitattributes', 'memory/plans/** filter=rot\n*-state.json filter=rot');
    await box.init();
    box.drop(
      Object.fromEntries(
        Object.entries(wholeKickoff('search')).map(([path, text]) => [path, text.replaceAll('\n', '\r\n')]),
      ),
    );
    await box.kickoff('run', '--once');
    box.write(STATE, box.read(STATE).replace('{', '{ "mine": 1,'));
    await box.kickoff('approve', 'search', '--yes');
    expect(box.git('log', '--format=%G?')).toMatch(/^(G\n)+G$/);
    expect(box.git('show', 'HEAD:memory/plans/search/plan.md')).toMatch(/^---\nxvaq: cyna\n/);
    expect(box.read('memory/dispatch/search.md')).toContain(box.git('rev-parse', 'HEAD:memory/plans/search/plan.md'));
    expect([box.git('status', '--porcelain'), box.git('check-attr', 'merge', STATE)]).toEqual([
      '',
      `${STATE}: merge: unset`,
    ]);
  });

  it('works in a linked work tree, with packed refs', async () => {
    const box = await sandbox();
    box.git('worktree', 'add', '-q', '-b', 'side', '../linked');
    box.git('pack-refs', '--all');
    const main = box.head();
    await box.kickoff('-C', '../linked', 'new', 'Search');
    expect([box.head(), box.git('rev-parse', 'side~1'), box.git('-C', '../linked', 'status', '--porcelain')]).toEqual([
      main,
      main,
      '',
    ]);
  });

  it('writes what git ignores without committing it, says so, and still settles', async () => {
    const box = await sandbox();
    commit(box, '.gitignore', '*.done\nmemory/kickoff/\n');
    box.drop({ ...request('search'), ...research('search'), ...markers('search', 0) });
    await box.kickoff('run', '--once');
    const head = box.head();
    await box.kickoff('run', '--once');
    const status = await box.status();
    expect([box.head(), box.git('ls-files', STATE, '*.done'), status.projects[0]?.phase]).toEqual([head, '', 1]);
    expect(status.problems).toContainEqual(expect.objectContaining({ code: 'ignored_file', path: STATE }));
  });

  it('keeps text as text in commit messages', async () => {
    const box = await sandbox();
    await box.kickoff('new', '$(touch ran) \u001b[31m\nKickoff-Actor: boss', '--project', 'search');
    expect(box.git('log', '-1', '--format=%B')).not.toContain('boss');
    expect(await box.kickoff('status')).not.toContain('\u001b');
    expect(box.exists('ran')).toBe(false);
  });
});
