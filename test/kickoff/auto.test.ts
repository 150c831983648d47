import fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { callsOf, sandbox, speaker } from '../support/fixtures.js';
import { markers, meeting, request, research } from '../support/papers.js';
import { type Sandbox, until } from '../support/sandbox.js';

async function withModel(config: object = {}): Promise<Sandbox> {
  const box = await sandbox();
  await box.configure({ providers: { sample: speaker(box) }, ...config });
  return box;
}

const roles = (box: Sandbox): string[] => callsOf(box).map(({ role }) => role);
const called = (box: Sandbox, role: string, count = 1): Promise<unknown> =>
  until(() => roles(box).filter((one) => one === role).length >= count, role);

describe('a kickoff done by models', () => {
  it('reaches the approval request from one dropped file, then calls and commits nothing, and revises on rejection', async () => {
    const box = await withModel();
    box.drop({
      'search.js': '// search the articles\n',
      '.env': 'SEARCH_PASSWORD=hunter2\n',
      'search.md': `search with ghp_${'a1B2'.repeat(9)}\n`,
    });
    box.git('add', '.');
    box.git('commit', '-qm', 'Add code');
    box.write('memory/events/search.kickoff', 'Search the help centre');
    await box.kickoff('run', '--once');
    expect(await box.project('search')).toMatchObject({ phase: 3, state: 'approval' });
    expect(callsOf(box)[0]?.prompt).toContain('// search the articles');
    expect(callsOf(box)[0]?.prompt).not.toMatch(/hunter2|ghp_/);
    const [head, calls] = [box.head(), roles(box).length];
    await box.kickoff('run', '--once');
    expect([box.head(), roles(box).length, box.git('status', '--porcelain')]).toEqual([head, calls, '']);

    box.drop({
      'memory/plans/search/plan.md': `${box.read('memory/plans/search/plan.md')}\n## Rollout\n\nOn a Tuesday.\n`,
    });
    await box.kickoff('reject', 'search', '--reason', 'Leave drafts out', '--yes');
    expect(callsOf(box).at(-1)?.prompt).toContain('Leave drafts out');
    expect(box.read('memory/plans/search/plan.md')).toContain('On a Tuesday.');
    expect(await box.project('search')).toMatchObject({ attempt: 2, state: 'approval' });
  });

  it('pays for no recorded turn again after SIGKILL', async () => {
    const box = await withModel();
    box.write('../hold-debater_r2');
    box.drop(request('search'));
    const running = box.launch(['run']);
    await called(box, 'debater_r2', 3);
    await running.stop('SIGKILL');
    fs.rmSync(box.path('../hold-debater_r2'));
    await box.kickoff('run', '--once');
    expect(roles(box).filter((role) => ['researcher', 'debater_r1'].includes(role))).toHaveLength(4);
    expect((await box.project('search')).state).toBe('approval');
  });

  it('lets the user win a file that the job was about to write', async () => {
    const box = await withModel({ kickoff: { phases: { meeting: 'manual' } } });
    box.write('../hold-researcher');
    const running = box.launch(['new', 'Search the help centre', '--project', 'search']);
    await called(box, 'researcher');
    box.write('memory/research/search.md', 'My own findings.\n');
    fs.rmSync(box.path('../hold-researcher'));
    expect((await running.finished).code).toBe(0);
    expect(box.git('show', 'HEAD:memory/research/search.md')).toBe('My own findings.');
    expect(box.read('memory/kickoff/search/proposals/search.md')).toContain('sample text');
  });

  it('is blocked with the reason when the provider fails, and goes on after a retry', async () => {
    const box = await withModel();
    box.write('../fail-drafter');
    box.drop({ ...request('search'), ...research('search'), ...meeting('search'), ...markers('search', 0, 1) });
    expect((await box.try('run', '--once')).code).toBe(1);
    expect((await box.project('search')).problems[0]?.message).toContain('told to fail');
    const calls = roles(box).length;
    await box.try('run', '--once');
    expect(roles(box)).toHaveLength(calls);
    fs.rmSync(box.path('../fail-drafter'));
    await box.kickoff('retry');
    expect((await box.project('search')).state).toBe('approval');
    expect(new Set(roles(box))).toEqual(new Set(['drafter']));
  });

  it('pauses on a spent budget, across restarts, until the budget is raised and trusted', async () => {
    const box = await withModel({ budget: { callsPerDay: 2 } });
    box.drop(request('search'));
    await box.kickoff('run', '--once');
    await box.kickoff('run', '--once');
    expect(await box.project('search')).toMatchObject({ state: 'paused', problems: [{ code: 'budget_day' }] });
    expect(roles(box)).toHaveLength(2);
    await box.configure({ providers: { sample: speaker(box) } });
    await box.kickoff('run', '--once');
    expect(roles(box).filter((role) => role === 'debater_r1')).toHaveLength(3);
    expect((await box.project('search')).state).toBe('approval');
  });

  it('is followed by a command while a daemon works, and a cancel ends the call in flight', async () => {
    const box = await withModel();
    await box.daemon();
    box.write('../hold-debater_r1');
    const following = box.launch(['new', 'Search the help centre', '--project', 'search']);
    await called(box, 'debater_r1', 3);
    await box.kickoff('cancel', 'search');
    const { stdout, stderr } = await following.finished;
    expect(stderr).toContain('finish research');
    expect(stdout).toContain('cancelled');
    await until(() => box.read('.git/kickoffd/activity.jsonl').includes('meeting: stopped'));
    expect(roles(box)).not.toContain('debater_r2');
  });

  it("spends nothing on other projects for one project's command, nor on providers that are not trusted", async () => {
    const box = await sandbox();
    box.write('daemon.config.yaml', JSON.stringify({ providers: { sample: speaker(box) } }));
    box.drop({ ...request('one'), ...request('two') });
    await box.kickoff('run', '--once');
    expect((await box.status()).problems).toMatchObject([{ code: 'untrusted_config' }]);
    await box.kickoff('trust', '--yes');
    await box.kickoff('pause', 'one');
    expect(roles(box)).toEqual([]);
  });
});
