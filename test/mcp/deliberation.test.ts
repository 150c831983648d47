import fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { callsOf, speaker } from '../support/fixtures.js';
import { until } from '../support/sandbox.js';
import { connect, withSpeakers } from './client.js';

const THREE = ['claude', 'codex', 'gemini'];
const topic = 'Postgres or MongoDB for the billing store';
const FIVE_PARTS = `**입장:** Postgres를 씁니다.
**근거:**
- 트랜잭션이 필요합니다.
- 팀이 이미 압니다.
**리스크:** 샤딩이 어렵습니다.
**대안 평가:** MongoDB는 조인이 약합니다.
**합의 가능 포인트:** 관리형 서비스를 씁니다.`;

describe('a deliberation', () => {
  it('runs from candidates to a committed report, with progress', async () => {
    const box = await withSpeakers(THREE);
    const agent = await connect(box);
    expect((await agent.call('deliberation_speaker_candidates')).default_speakers).toEqual(THREE);
    const token = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`;
    const context = `Invoices are relational. GITHUB_TOKEN=${token}`;
    const { session_id } = await agent.call('deliberation_start', { topic, speakers: THREE, rounds: 3, context });
    expect(callsOf(box)).toEqual([]);

    const ran = await agent.call('deliberation_run_until_blocked', { session_id });
    expect(ran).toMatchObject({ status: 'awaiting_synthesis', next: 'deliberation_synthesize' });
    expect(agent.progress).toContain('codex debater_r2: asked');
    expect(callsOf(box)[0]?.prompt).toContain('Invoices are relational.');
    expect(JSON.stringify(callsOf(box))).not.toContain(token);
    expect((await agent.call('deliberation_route_turn', { session_id })).manual).toBe(false);

    const result = await agent.call('deliberation_synthesize', { session_id });
    expect(result).toMatchObject({ status: 'completed', completeness: 'complete', calls: ran.responses + 1 });
    expect(result.output).toMatch(/^memory\/reviews\/[\d-]{11}postgres-or-mongodb/);
    expect(box.git('show', `HEAD:${result.output}`)).toContain(result.report.trim());
    expect(box.git('log', '-1', '--format=%B')).toContain(`Kickoff-Cost: ${result.calls} calls`);
    expect(box.git('status', '--porcelain')).toBe('');
    expect((await box.status()).runs).toMatchObject([{ run: session_id, kind: 'review', state: 'done' }]);

    const head = box.head();
    expect((await agent.call('deliberation_history', { session_id })).history).toHaveLength(ran.responses);
    expect((await agent.call('deliberation_status', { session_id })).status).toBe('completed');
    expect(await agent.call('deliberation_synthesize', { session_id })).toEqual(result);
    expect([box.head(), callsOf(box).length]).toEqual([head, result.calls]);
  });

  it('leaves out who is not available, and does not start with one speaker', async () => {
    const box = await withSpeakers(['claude', 'codex'], { providers: { gemini: { kind: 'gemini' } } });
    const agent = await connect(box, { AUTO_MULTI_LLM_REVIEW_MAX_ROUNDS: '2' });
    expect(await agent.call('deliberation_start', { topic, speakers: THREE, rounds: 3 })).toMatchObject({
      speakers: ['claude', 'codex'],
      left_out: [{ speaker: 'gemini', reason: expect.stringContaining('cannot start') }],
      rounds: 2,
    });
    const refusal = async (tool: string, input: object): Promise<string> =>
      (await agent.fail(`deliberation_${tool}`, input)).problem.code;
    expect(await refusal('start', { topic, speakers: ['claude', 'Claude', 'gemini'] })).toBe('too_few_providers');
    expect(await refusal('start', { topic: ' ' })).toBe('usage');
    expect(await refusal('start', { topic, context: 'x'.repeat(600_000) })).toBe('too_large');
    expect(await refusal('status', { session_id: '../jobs' })).toBe('unknown_session');
    await agent.call('deliberation_start', { topic: 'REST or gRPC between the services' });
    expect(await refusal('status', {})).toBe('ambiguous_session');
  });

  it('seats no provider that is not trusted, and says why', async () => {
    const box = await withSpeakers([]);
    box.write('daemon.config.yaml', JSON.stringify({ providers: { a: speaker(box), b: speaker(box) } }));
    const agent = await connect(box);
    expect((await agent.call('deliberation_speaker_candidates')).candidates).toEqual([]);
    expect((await agent.fail('deliberation_start', { topic })).problem.message).toMatch(/trust/);
    await box.kickoff('trust', '--yes');
    expect((await agent.call('deliberation_start', { topic })).speakers).toEqual(['a', 'b']);
  });

  it('waits for a manual speaker, takes its five parts and its votes, and lets nobody speak for a model', async () => {
    const box = await withSpeakers(['claude'], { providers: { me: { kind: 'manual' } } });
    const agent = await connect(box);
    await agent.call('deliberation_start', {
      topic: '결제 저장소를 무엇으로 할까',
      speakers: ['me', 'claude'],
      rounds: 2,
    });
    const forged = await agent.fail('deliberation_respond', { speaker: 'claude', content: FIVE_PARTS });
    expect(forged.problem.code).toBe('not_manual');
    expect((await agent.call('deliberation_run_until_blocked')).status).toBe('blocked');
    const first = await agent.call('deliberation_route_turn');
    expect(first).toMatchObject({ current_speaker: 'me', prompt: expect.stringContaining('결제 저장소'), ballot: [] });
    for (const content of ['Postgres.', '{"position": ', '{}'])
      expect((await agent.fail('deliberation_respond', { speaker: 'me', content })).problem.code).toBe(
        'invalid_answer',
      );
    const response = { speaker: 'me', content: FIVE_PARTS.replaceAll('\n', '\r\n'), turn_id: first.turn_id };
    await agent.call('deliberation_respond', response);
    expect((await agent.fail('deliberation_respond', response)).problem.code).toBe('not_its_turn');

    await agent.call('deliberation_run_until_blocked');
    const { ballot } = await agent.call('deliberation_route_turn');
    await agent.call('deliberation_respond', {
      speaker: 'me',
      content: FIVE_PARTS,
      votes: { [ballot[0]]: 'disagree' },
    });
    const { history, claims } = await agent.call('deliberation_history');
    expect(history[0].answer.reasons).toEqual(['트랜잭션이 필요합니다.', '팀이 이미 압니다.']);
    expect(claims[0].opponents).toContain('me');
    const result = await agent.call('deliberation_synthesize');
    expect(result).toMatchObject({ completeness: 'complete', calls: 3, report: expect.stringContaining('합의 사항') });
    expect(box.git('show', `HEAD:${result.output}`)).toContain('팀이 이미 압니다.');
  });

  it('skips a manual speaker that never answers, and says so', async () => {
    const box = await withSpeakers(['claude', 'codex'], { providers: { me: { kind: 'manual' } } });
    const agent = await connect(box);
    await agent.call('deliberation_start', { topic, speakers: ['me', 'claude', 'codex'] });
    expect((await agent.call('deliberation_run_until_blocked')).status).toBe('blocked');
    const result = await agent.call('deliberation_synthesize');
    expect(result).toMatchObject({ completeness: 'degraded', closed_early: false, absent: [{ speaker: 'me' }] });
    expect(box.read(result.output)).toContain('me was skipped');
  });

  it('is the only place where a manual provider has a seat', async () => {
    const box = await withSpeakers(['claude', 'codex'], { providers: { me: { kind: 'manual' } } });
    const { receipt } = JSON.parse(await box.kickoff('debate', topic, '--format', 'json'));
    expect(receipt).toMatchObject({ gate_status: 'passed', attempted_providers: ['claude', 'codex'] });
    expect((await (await connect(box)).call('deliberation_start', { topic })).speakers).toEqual(['claude', 'codex']);
  });

  it('gives a recent result again, whether a deliberation or a command made it', async () => {
    const box = await withSpeakers(['claude', 'codex'], { review: { maxRounds: 2 } });
    const agent = await connect(box);
    const twins = await Promise.all([1, 2].map(() => agent.call('deliberation_start', { topic })));
    expect(twins[1]?.session_id).toBe(twins[0]?.session_id);
    await agent.call('deliberation_synthesize');
    await box.kickoff('review', 'REST or gRPC between the services');
    const paid = callsOf(box).length;
    for (const similar of ['MongoDB vs PostgreSQL for the billing store', 'gRPC or REST between services']) {
      const { session_id, ...started } = await agent.call('deliberation_start', { topic: similar });
      expect(started).toMatchObject({ reused: true, status: 'completed' });
      await agent.call('deliberation_run_until_blocked', { session_id });
      expect(box.exists((await agent.call('deliberation_synthesize', { session_id })).output)).toBe(true);
    }
    await box.kickoff('review', topic);
    expect(callsOf(box)).toHaveLength(paid);
    expect((await agent.call('deliberation_start', { topic, fresh: true })).reused).toBe(false);
  });

  it("is committed by a running daemon, as advice to its project's next phase", async () => {
    const phases = { research: 'manual' };
    const box = await withSpeakers(['claude', 'codex'], { kickoff: { phases } });
    await box.kickoff('new', 'Billing export', '--project', 'billing');
    await box.daemon();
    const agent = await connect(box);
    await agent.call('deliberation_start', {
      topic,
      project: 'billing',
      context: { options: ['Postgres', 'MongoDB'] },
    });
    const { output, calls } = await agent.call('deliberation_synthesize');
    await until(() => box.git('ls-files', output));
    expect(box.git('show', 'HEAD:memory/kickoff/billing/advice.md')).toContain(output);
    expect(callsOf(box)).toHaveLength(calls);
  });

  it("holds the commit back during the user's merge, and makes it afterwards", async () => {
    const box = await withSpeakers(['claude', 'codex']);
    const agent = await connect(box);
    await agent.call('deliberation_start', { topic });
    box.write('.git/MERGE_HEAD', `${box.head()}\n`);
    const early = await agent.call('deliberation_synthesize');
    expect(early).toMatchObject({ status: 'completed', output: null, recommendation: expect.any(String) });
    fs.rmSync(box.path('.git/MERGE_HEAD'));
    await box.kickoff('run', '--once');
    expect(box.git('ls-files', 'memory/reviews')).toContain('postgres-or-mongodb');
    expect(callsOf(box)).toHaveLength(early.calls);
  });
});
