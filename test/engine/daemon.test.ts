import fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { emptySandbox, sandbox } from '../support/fixtures.js';
import { documents, markers, meeting, request, research } from '../support/papers.js';
import { type Sandbox, until } from '../support/sandbox.js';

/** Well under the interval of the scan, so only a notification can have done it. */
const NOTIFIED_MS = 9000;

/** Has a shell command run in the middle of each commit, as a child of the daemon. */
function beforeBranchMoves(box: Sandbox, command: string): void {
  const git = box.path('../bin/git');
  const script = `#!/bin/sh\ncase "$*" in *update-ref*) ${command};; esac\nexec "${fs.realpathSync(git)}" "$@"\n`;
  fs.rmSync(git);
  fs.writeFileSync(git, script, { mode: 0o755 });
}

function phaseOf(box: Sandbox, project: string): number | undefined {
  const path = `memory/kickoff/${project}/kickoff-state.json`;
  return box.exists(path) && !box.exists('.git/index.lock') ? JSON.parse(box.read(path)).current_phase : undefined;
}

describe('the daemon', () => {
  it('acts on files as they land, once each, in folders that did not exist at its start', async () => {
    const box = emptySandbox();
    const daemon = await box.daemon(['--log-format', 'json']);
    expect((await box.status()).daemon).toMatchObject({ running: true, paused: null });
    box.write('.autopus/events/search.kickoff', 'Search the help centre');
    await until(() => phaseOf(box, 'search') === 0, 'the project', NOTIFIED_MS);
    box.drop(research('search'));
    for (const _ of [1, 2, 3]) box.write('memory/events/search-phase0.done');
    await until(() => phaseOf(box, 'search') === 1, 'the marker', NOTIFIED_MS);
    box.drop(markers('search', 1, 2));
    box.drop(meeting('search'));
    await until(() => phaseOf(box, 'search') === 2, 'the late output', NOTIFIED_MS);
    box.drop(documents('search'));
    await until(() => phaseOf(box, 'search') === 3, 'the documents', NOTIFIED_MS);

    const { code, stderr } = await daemon.stop();
    const lines = stderr
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(lines.filter(({ message }) => message === 'finish research')).toHaveLength(1);
    expect([code, lines.at(-1).message, (await box.status()).daemon.running]).toEqual([0, 'stopped', false]);
  });

  it('keeps watching after a checkout removes and restores its folders, and repeats nothing', async () => {
    const box = emptySandbox();
    box.git('commit', '-q', '--allow-empty', '-m', 'Start');
    box.git('branch', 'bare');
    await box.init();
    box.drop({ ...request('search'), ...research('search'), ...markers('search', 0) });
    await box.daemon();
    const head = box.head();
    box.git('switch', '-q', 'bare');
    box.git('switch', '-q', 'main');
    await box.status();
    expect(box.head()).toBe(head);
    const path = 'memory/kickoff/search/kickoff-state.json';
    box.write(path, box.read(path).replace('"active"', '"paused"'));
    await until(() => box.head() !== head, 'the edit', NOTIFIED_MS);
    box.drop(request('second'));
    await until(() => phaseOf(box, 'second') === 0, 'the request', NOTIFIED_MS);
  });

  it('finishes the commit under way on SIGTERM, and leaves no lock', async () => {
    const box = await sandbox();
    box.drop(request('search'));
    beforeBranchMoves(box, 'kill -TERM $PPID; sleep 0.3');
    expect((await box.launch(['run']).finished).code).toBe(0);
    expect([phaseOf(box, 'search'), box.git('status', '--porcelain')]).toEqual([0, '']);
    const head = box.head();
    await box.kickoff('run', '--once');
    expect(box.head()).toBe(head);
  });

  it('acts on a marker that lands after its first scan and before it is ready', async () => {
    const box = await sandbox();
    box.drop({ ...request('search'), ...research('search') });
    beforeBranchMoves(box, '[ -e memory/events/search-phase0.done ] || : > memory/events/search-phase0.done');
    await box.daemon();
    await until(() => phaseOf(box, 'search') === 1);
    expect(box.git('log', '--format=%s').match(/finish research/g)).toHaveLength(1);
  });

  it('is alone in its repository, and is replaced only when it is dead', async () => {
    const box = await sandbox();
    const first = await box.daemon();
    for (const args of [['run'], ['run', '--once']])
      expect(await box.try(...args)).toMatchObject({ code: 1, stderr: expect.stringContaining('already running') });
    await first.stop('SIGKILL');
    const contenders = [1, 2, 3].map(() => box.launch(['run']));
    await until(() => contenders.filter(({ child }) => child.exitCode === 1).length === 2);
    await until(async () => (await box.status()).daemon.running);
  });

  it('reloads its configuration, and keeps the last good one when it breaks', async () => {
    const box = await sandbox();
    const daemon = await box.daemon();
    box.write('daemon.config.yaml', 'language: ko\n');
    await until(() => daemon.output().includes('configuration reloaded'));
    box.write('daemon.config.yaml', 'language: en\nkickoff:\n  gaets: {}\n');
    await until(() => daemon.output().includes('last good'));
    await box.kickoff('new', 'Search');
    expect(box.read('memory/kickoff/search/brief.md')).toContain('리서치');
    expect((await box.status()).problems[0]?.message).toBe(
      'kickoff.gaets (line 3): unknown key; did you mean "gates"?',
    );
    await daemon.stop();
    expect((await box.try('run', '--once')).code).toBe(1);
  });

  it('follows no symbolic link, in or out', async () => {
    const box = await sandbox();
    box.write('../outside/search.md', 'private\n');
    fs.rmSync(box.path('memory/research'), { recursive: true });
    fs.symlinkSync(box.path('../outside'), box.path('memory/research'));
    fs.symlinkSync(box.path('../outside'), box.path('memory/kickoff/linked'));
    box.drop({ ...request('search'), ...markers('search', 0), ...request('linked') });
    await box.kickoff('run', '--once');
    expect(await box.project('search')).toMatchObject({ phase: 0, problems: [{ code: 'symbolic_link' }] });
    expect(fs.readdirSync(box.path('../outside'))).toEqual(['search.md']);
  });
});
