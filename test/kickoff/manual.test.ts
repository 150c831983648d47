import { describe, expect, it } from 'vitest';
import { emptySandbox, sandbox } from '../support/fixtures.js';
import { documents, markers, meeting, PLAN, request, research, wholeKickoff } from '../support/papers.js';

const STATE = 'memory/kickoff/search/kickoff-state.json';

describe('a kickoff done by hand', () => {
  it('goes phase by phase to a dispatch and is closed by the last marker', async () => {
    const box = await sandbox();
    await box.kickoff('new', 'Search the help centre', '--project', 'search', '--task', 'task-7.10');
    expect(box.read('memory/kickoff/search/brief.md')).toContain('memory/events/task-7.10-phase0.done');

    box.drop(research('search'));
    await box.kickoff('done', 'search', '0');
    const template = box.git('ls-files', 'memory/meetings/*search.md');
    expect(box.read(template)).toContain('memory/research/search.md');

    box.drop({ ...meeting('search'), ...markers('search', 1), 'memory/plans/search/checklist.md': 'mine\n' });
    await box.kickoff('run', '--once');
    expect(box.exists(template)).toBe(false);
    expect(box.read('memory/plans/search/plan.md')).toContain(
      '[TODO] (meeting #2) <!-- Rebuild the index nightly. -->',
    );
    expect(box.read('memory/plans/search/checklist.md')).toBe('mine\n');

    await box.kickoff('done', 'task-7.10', '2');
    expect((await box.project('search')).problems.map(({ code }) => code)).toContain('todo_left');
    box.drop(documents('search'));
    await box.kickoff('run', '--once');
    const asked = box.read('memory/kickoff/search/approval-request.md');
    for (const part of [
      'A reader finds an article',
      'Whether drafts are searchable',
      'fresh context',
      'kickoff approve search',
    ])
      expect(asked).toContain(part);

    expect(await box.kickoff('approve', 'search', '--yes')).toContain('search-team');
    const plan = box.git('rev-parse', 'HEAD:memory/plans/search/plan.md');
    expect(box.read('memory/dispatch/search.md')).toContain(plan);
    expect(box.exists('memory/events/task-7.10-phase3.done')).toBe(true);
    await box.kickoff('done', 'search', '4');
    expect(await box.project('search')).toMatchObject({ phase: 4, state: 'done' });
    expect(box.git('status', '--porcelain')).toBe('');
    expect(
      JSON.parse(await box.kickoff('log', 'search', '--json')).map(
        ({ transition }: { transition: string }) => transition,
      ),
    ).toEqual([
      'close',
      'approve and dispatch to search-team',
      'request approval',
      'start approval',
      'finish documents',
      'start documents',
      'finish meeting',
      'start meeting',
      'finish research',
      'start research',
      'open the project',
    ]);
  });

  it('takes everything that is ready in one commit, which a dry run foretells and a second run leaves alone', async () => {
    const box = await sandbox();
    box.drop({ ...wholeKickoff('search'), '.autopus/events/Search-Phase1.done': 'Finished: at last!\n' });
    const before = box.head();
    const files = box.git('status', '--porcelain', '-uall');
    expect(await box.kickoff('run', '--dry-run')).toContain('would commit  search: request approval');
    expect(box.git('status', '--porcelain', '-uall')).toBe(files);

    await box.kickoff('run', '--once');
    expect(box.git('rev-parse', 'HEAD~1')).toBe(before);
    expect(box.git('log', '-1', '--format=%(trailers:key=Kickoff-Trigger,valueonly)')).toContain('marker');
    const after = box.head();
    await box.kickoff('run', '--once');
    expect(box.head()).toBe(after);

    const clone = emptySandbox(box.root);
    expect(await clone.project('search')).toMatchObject({ phase: 3, state: 'approval' });
  });

  it('writes Korean for a Korean request, whatever encoding and composition the files have', async () => {
    const box = await sandbox();
    const utf16 = (text: string): Buffer => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le');
    box.drop({
      [`memory/events/${'결제-내역'.normalize('NFD')}.kickoff.txt`]: utf16('결제 내역을 내려받게 한다\n'),
      [`memory/research/${'결제-내역'.normalize('NFD')}.md`]: utf16('# 리서치\n내용\n'),
      'memory/meetings/회의.md':
        '\ufeff### 3. 최종 합의 사항 (확정)\n\n| # | 내용 |\n|---|---|\n| 1 | CSV로 내보낸다 |\n',
      'memory/events/결제-내역-phase0.done': '',
      'memory/events/결제-내역-phase1.done': '{ "output": "memory\\\\meetings\\\\회의.md" }',
    });
    await box.kickoff('run', '--once');
    expect(box.read('memory/plans/결제-내역/plan.md')).toContain('(미팅 합의 #1)');
    expect(box.git('status', '--porcelain')).toBe('');
  });

  it('shows each bad input with its cause and remedy, overwrites nothing and stalls no other project', async () => {
    const box = await sandbox();
    box.drop({ ...request('a'), ...request('b'), ...request('c'), ...request('d'), ...request('e') });
    await box.kickoff('run', '--once');
    const bad = {
      'memory/kickoff/a/kickoff-state.json': '{\n  "phases": {,\n',
      'memory/events/b-phase0.done': 'output: [oops\n',
      'memory/events/c-phase0.done': '',
      'memory/events/d-phase0.done': 'output: ../../etc/passwd\n',
      'memory/events/e-phase0.done': '',
      'memory/research/e.md': `The token is ghp_${'a1B2'.repeat(9)}\n`,
      'memory/events/nobody-phase0.done': '',
      'memory/events/f.kickoff': '---js\n{ project: require("fs").writeFileSync("ran", "") }\n---\nTopic\n',
      'memory/events/g.kickoff': '---\nprojet: g\n---\nTopic\n',
      'memory/events/h.kickoff': 'x'.repeat(1024 * 1024 + 1),
    };
    box.drop({ ...bad, ...wholeKickoff('good') });
    await box.kickoff('run', '--once');
    const status = await box.status();
    const problems = [...status.projects.flatMap((project) => project.problems), ...status.problems];
    expect(Object.fromEntries(problems.map(({ path, code }) => [path, code]))).toEqual({
      'memory/kickoff/a/kickoff-state.json': 'invalid_json',
      'memory/events/b-phase0.done': 'invalid_yaml',
      'memory/research/c.md': 'missing_output',
      'memory/events/d-phase0.done': 'path_outside_repository',
      'memory/research/e.md': 'secret_found',
      'memory/events/nobody-phase0.done': 'unknown_task',
      'memory/events/f.kickoff': 'invalid_front_matter',
      'memory/events/g.kickoff': 'invalid_request',
      'memory/events/h.kickoff': 'too_large',
    });
    expect(problems.every(({ message, remedy }) => message && remedy)).toBe(true);
    expect(problems.find(({ code }) => code === 'invalid_request')?.message).toContain('did you mean "project"');
    for (const [path, text] of Object.entries(bad)) expect(box.read(path)).toBe(text);
    expect(box.exists('ran')).toBe(false);
    expect(status.projects.find(({ project }) => project === 'good')?.state).toBe('approval');
  });

  it('holds while paused, across restarts, and redoes a phase without counting its old marker', async () => {
    const box = await sandbox();
    box.drop(request('search'));
    await box.kickoff('run', '--once');
    await box.kickoff('pause', 'search');
    box.drop({ ...research('search'), ...meeting('search'), ...documents('search'), ...markers('search', 0, 1, 2) });
    await box.kickoff('run', '--once');
    expect(await box.project('search')).toMatchObject({ phase: 0, state: 'paused' });
    await box.kickoff('pause');
    await box.kickoff('resume', 'search');
    expect(await box.status()).toMatchObject({ daemon: { paused: 'paused by a person' }, projects: [{ phase: 0 }] });
    await box.kickoff('resume');
    expect((await box.project('search')).phase).toBe(3);

    await box.kickoff('redo', 'search', '--phase', '1', '--note', 'Ask support too');
    expect(await box.project('search')).toMatchObject({ phase: 1, attempt: 2, state: 'waiting' });
    expect(box.read('memory/kickoff/search/brief.md')).toContain('Ask support too');
    expect(box.git('ls-files', 'memory/events/*.done').split('\n')).toEqual([
      'memory/events/archive/search-phase1.done',
      'memory/events/archive/search-phase2.done',
      'memory/events/search-phase0.done',
    ]);
    await box.kickoff('done', 'search', '1');
    expect(box.read('memory/plans/search/plan.md')).toBe(PLAN);
    await box.kickoff('cancel', 'search');
    await box.kickoff('done', 'search', '2');
    expect(await box.project('search')).toMatchObject({ phase: 2, state: 'cancelled' });
  });
});

describe('a state file that a person wrote', () => {
  const dropped = {
    project: 'search',
    task_id: 'task-9.1',
    current_phase: 0,
    owner: { team: 'docs' },
    phases: {
      0: { status: 'completed', output: 'memory/research/search.md', completed_at: '2026-03-03T12:00:00' },
      1: { status: 'in_progress', output: null, started_at: '2026-03-03T13:00:00' },
      2: { status: 'pending' },
      3: { status: 'pending' },
    },
    approval_points: {
      phase0_review: { status: 'approved', by: 'lead', at: '...' },
      phase2_review: { status: 'pending' },
      phase3_approval: { status: 'pending', by: 'owner' },
    },
  };

  it('is adopted with its unknown keys, and its phase derived', async () => {
    const box = await sandbox();
    box.drop({ ...research('search'), [STATE]: JSON.stringify(dropped) });
    await box.kickoff('run', '--once');
    expect(JSON.parse(box.read(STATE))).toMatchObject({ ...dropped, current_phase: 1 });
    expect(await box.project('task-9.1')).toMatchObject({ phase: 1, problems: [] });
    expect(box.git('status', '--porcelain')).toBe('');
  });

  it.each([
    ['left in the work tree', false],
    ['committed', true],
  ])('is a proposal when %s: legal ones are taken, others shown', async (_, commits) => {
    const box = await sandbox();
    box.drop({ ...request('search'), ...research('search'), ...markers('search', 0) });
    await box.kickoff('run', '--once');
    const edit = async (phase: number, status: string): Promise<string> => {
      const state = JSON.parse(box.read(STATE));
      state.phases[phase].status = status;
      box.write(STATE, JSON.stringify(state));
      if (commits) box.git('commit', '-qm', 'Edit', STATE);
      await box.kickoff('run', '--once');
      return JSON.stringify(state);
    };
    expect(await edit(2, 'completed')).toBe(box.read(STATE));
    expect((await box.project('search')).problems[0]).toMatchObject({ code: 'illegal_transition', path: STATE });
    await edit(2, 'pending');
    expect(await edit(1, 'completed')).toBe(box.read(STATE));
    expect(await box.project('search')).toMatchObject({
      phase: 1,
      problems: [{ code: 'illegal_transition' }, { code: 'no_agreements' }],
    });
    box.drop(meeting('search'));
    await box.kickoff('run', '--once');
    expect(await box.project('search')).toMatchObject({ phase: 2, problems: [] });
    await edit(0, 'pending');
    expect(await box.project('search')).toMatchObject({ phase: 0, attempt: 2, problems: [] });
  });
});
