import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { sandbox } from '../support/fixtures.js';
import { markers, PLAN, wholeKickoff } from '../support/papers.js';
import type { Sandbox } from '../support/sandbox.js';

const TASK = 'memory/dispatch/search.md';
const STATE = 'memory/kickoff/search/kickoff-state.json';
const APPROVAL = 'memory/events/search-phase3.approval';
const DISPATCHER = `import fs from 'node:fs';
fs.appendFileSync('../dispatched', JSON.stringify([...process.argv.slice(2), process.env.KICKOFF_IDEMPOTENCY_KEY]) + '\\n');
process.exit(fs.existsSync('../refuse') ? 3 : 0);`;

async function atGate(config?: object): Promise<Sandbox> {
  const box = await sandbox();
  box.write('dispatch.mjs', DISPATCHER);
  if (config) await box.configure(config);
  box.drop(wholeKickoff('search'));
  await box.kickoff('run', '--once');
  return box;
}

const dispatching = { dispatch: { command: ['node', 'dispatch.mjs', '{team}', '{taskFile}'] } };
const dispatches = (box: Sandbox): string[][] =>
  box.exists('../dispatched')
    ? box
        .read('../dispatched')
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line))
    : [];
const codes = async (box: Sandbox): Promise<string[]> => (await box.project('search')).problems.map(({ code }) => code);

/** Signs while everything is paused, which leaves the decision pending. */
async function signOnly(box: Sandbox): Promise<string> {
  await box.kickoff('pause');
  await box.kickoff('approve', 'search', '--yes');
  return box.read(APPROVAL);
}

describe('approval', () => {
  it('is given by neither a marker, a word in the state, nor a command without a terminal', async () => {
    const box = await atGate();
    box.drop({
      ...markers('search', 3, 4),
      [STATE]: box.read(STATE).replace(/("phase3_approval": \{\s*"status": )"pending"/, '$1"approved"'),
    });
    await box.kickoff('run', '--once');
    expect(await codes(box)).toEqual(['unsigned_approval', 'marker_not_approval']);
    expect((await box.try('approve', 'search')).code).toBe(2);
    expect(box.exists(TASK)).toBe(false);
    await box.kickoff('approve', 'search', '--yes');
    expect(JSON.parse(box.read(STATE)).approval_points.phase3_approval).toMatchObject({
      status: 'approved',
      by: 'Tester',
      verified: true,
    });
  });

  it('is void once one byte of a document changes, and the next request shows the change', async () => {
    const box = await atGate();
    await signOnly(box);
    box.drop({ 'memory/plans/search/plan.md': PLAN.replace('only.', 'only!') });
    await box.kickoff('resume');
    expect(box.exists(TASK)).toBe(false);
    expect(await codes(box)).toEqual(['approval_void']);
    expect(await box.kickoff('approve', 'search', '--yes')).toContain('+Published articles only!');
    expect(box.exists(TASK)).toBe(true);
  });

  it('does not count when forged, replayed after a rejection, or brought from another repository', async () => {
    const box = await atGate();
    const signed = await signOnly(box);
    fs.rmSync(box.path(APPROVAL));
    await box.kickoff('reject', 'search', '--reason', 'Add drafts', '--yes');
    await box.kickoff('resume');
    expect(await box.project('search')).toMatchObject({ phase: 2, attempt: 2 });
    expect(box.read('memory/kickoff/search/brief.md')).toContain('Add drafts');
    await box.kickoff('done', 'search', '2');
    for (const [text, code] of [
      [signed, 'approval_void'],
      [signed.replace('"attempt": 1', '"attempt": 2'), 'approval_unverified'],
      ['approved', 'invalid_approval'],
    ] as const) {
      box.drop({ [APPROVAL]: text });
      await box.kickoff('run', '--once');
      expect(await codes(box)).toEqual([code]);
    }
    const key = box.read('../home/.config/kickoffd/approval_ed25519.pub');
    const other = await atGate({ approval: { approvers: [{ name: 'owner', key }] } });
    other.drop({ [APPROVAL]: signed, 'memory/specs/repository.json': box.read('memory/specs/repository.json') });
    await other.kickoff('run', '--once');
    expect((await other.project('search')).problems[0]?.message).toContain('another repository');
    expect([box.exists(TASK), other.exists(TASK)]).toEqual([false, false]);
  });

  it('takes only listed keys, and only once the list is trusted', async () => {
    const box = await atGate();
    const key = join(box.base, 'key');
    execFileSync('ssh-keygen', ['-q', '-t', 'ecdsa', '-N', '', '-f', key]);
    expect((await box.try('approve', 'search', '--yes', '--key', key)).stderr).toContain('not among the approvers');
    box.write(
      'daemon.config.yaml',
      JSON.stringify({ approval: { approvers: [{ name: 'owner', key: box.read('../key.pub') }] } }),
    );
    await box.kickoff('approve', 'search', '--yes', '--key', key);
    expect(await codes(box)).toEqual(['approval_unverified']);
    await box.kickoff('trust', '--yes');
    await box.kickoff('run', '--once');
    expect(box.read(TASK)).toContain('approved_by: owner');
  });

  it('is recorded as unverified when a trusted configuration lets a marker give it', async () => {
    const box = await atGate({ approval: { mode: 'file' } });
    await box.kickoff('done', 'search', '3');
    expect(box.read(TASK)).toContain('verified: false');
  });

  it('is asked three times when both reviews are gates', async () => {
    const box = await atGate({ kickoff: { gates: { phase0_review: 'approve', phase2_review: 'approve' } } });
    for (const phase of [0, 2, 3]) {
      expect((await box.project('search')).gate?.phase).toBe(phase);
      expect(box.exists(TASK)).toBe(false);
      await box.kickoff('approve', 'search', '--yes');
    }
    expect(box.exists(TASK)).toBe(true);
  });
});

describe('a dispatch command', () => {
  it('runs once, also after its commits are reverted or reset', async () => {
    const box = await atGate(dispatching);
    const approval = await signOnly(box);
    const before = box.head();
    await box.kickoff('resume');
    expect(dispatches(box)).toEqual([['search-team', TASK, expect.stringMatching(/^\w{32}$/)]]);
    expect((await box.try('approve', 'search', '--yes')).code).toBe(1);
    const undos = [
      ['revert', '--no-edit', `${before}..`],
      ['reset', '--hard', before],
    ];
    for (const undo of undos) {
      box.git(...undo);
      box.drop({ [APPROVAL]: approval });
      await box.try('resume');
      expect(await codes(box)).toEqual(['dispatch_unknown']);
    }
    expect(dispatches(box)).toHaveLength(1);
  });

  it('has an unknown outcome after a crash, until a person settles it', async () => {
    const box = await atGate(dispatching);
    const { signal } = await box.launch(['approve', 'search', '--yes'], { env: { KICKOFF_CRASH_AT: 'dispatch:ran' } })
      .finished;
    expect(signal).toBe('SIGKILL');
    expect((await box.try('run', '--once')).code).toBe(1);
    expect(await codes(box)).toEqual(['dispatch_unknown']);
    box.write(STATE, box.read(STATE).replace('"status": "unknown"', '"status": "dispatched"'));
    await box.kickoff('run', '--once');
    expect((await box.project('search')).state).toBe('dispatched');
    expect(dispatches(box)).toHaveLength(1);
  });

  it('waits for trust when its script changed, and is retried with the same key after it fails', async () => {
    const box = await atGate(dispatching);
    box.write('dispatch.mjs', `${DISPATCHER}\n// changed`);
    box.write('../refuse');
    await box.kickoff('approve', 'search', '--yes');
    expect([await codes(box), dispatches(box)]).toEqual([['untrusted_script'], []]);
    expect(await box.kickoff('trust', '--yes')).toContain('// changed');
    await box.try('run', '--once');
    expect((await box.project('search')).problems[0]?.message).toContain('status 3');
    box.write('dispatch.mjs', DISPATCHER.replace('refuse', 'never'));
    await box.kickoff('trust', '--yes');
    await box.kickoff('retry', 'search');
    const [first, second] = dispatches(box);
    expect(second).toEqual(first);
    expect((await box.project('search')).state).toBe('dispatched');
  });
});
