import fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { callsOf } from '../support/fixtures.js';
import { type Sandbox, until } from '../support/sandbox.js';
import { connect, withSpeakers } from './client.js';

const TWO = ['claude', 'codex'];
const topic = 'Postgres or MongoDB for the billing store';
const asked = (box: Sandbox, role: string): number => callsOf(box).filter((call) => call.role === role).length;

/** Sets a switch of the logging speakers, and gives what takes it away. */
function set(box: Sandbox, name: string): () => void {
  box.write(`../${name}`);
  return () => fs.rmSync(box.path(`../${name}`));
}

describe('a deliberation that meets trouble', () => {
  it('goes on after its server was killed, and asks no answered turn again', async () => {
    const box = await withSpeakers(TWO);
    const release = set(box, 'hold-debater_r2');
    const first = await connect(box);
    const { session_id } = await first.call('deliberation_start', { topic, rounds: 2 });
    expect((await first.call('deliberation_run_until_blocked', { wait_seconds: 0 })).status).toBe('running');
    await until(() => asked(box, 'debater_r2') === 2);
    await first.kill();
    release();
    const second = await connect(box);
    expect(await second.call('deliberation_status', { session_id })).toMatchObject({ status: 'active', responses: 2 });
    await second.call('deliberation_run_until_blocked', { session_id });
    await second.kill();
    const result = await (await connect(box)).call('deliberation_synthesize', { session_id });
    // The two calls that were cut off were never answered, but may have been billed: they count.
    expect(result).toMatchObject({ completeness: 'complete', calls: 7 });
    expect(['debater_r1', 'debater_r2', 'judge'].map((role) => asked(box, role))).toEqual([2, 4, 1]);
  });

  it('asks each turn once when two servers run it at the same time', async () => {
    const box = await withSpeakers(TWO);
    const agents = await Promise.all([connect(box), connect(box)]);
    await agents[0].call('deliberation_start', { topic, rounds: 2 });
    const [one, other] = await Promise.all(agents.map((agent) => agent.call('deliberation_synthesize')));
    expect(one?.report).toBe(other?.report);
    expect(callsOf(box)).toHaveLength(5);
    expect(box.git('ls-files', 'memory/reviews/*.md').split('\n')).toHaveLength(1);
  });

  it('stops at the budget and in a pause, and goes on from there', async () => {
    const box = await withSpeakers(TWO, { budget: { callsPerDay: 3 } });
    const agent = await connect(box);
    await agent.call('deliberation_start', { topic, rounds: 2 });
    await box.kickoff('pause');
    expect(await agent.fail('deliberation_run_until_blocked')).toMatchObject({ calls: 0, problem: { code: 'paused' } });
    await box.kickoff('resume');
    const held = await agent.fail('deliberation_run_until_blocked');
    expect(held).toMatchObject({ status: 'held', responses: 3, problem: { code: 'budget_day' } });
    await box.configure({ ...parse(box.read('daemon.config.yaml')), budget: { callsPerDay: 5 } });
    expect((await agent.call('deliberation_synthesize')).completeness).toBe('complete');
    expect(callsOf(box)).toHaveLength(5);
    expect((await box.try('debate', 'Tabs or spaces?')).stdout).toContain("Today's budget");
  });

  it('closes with the round under way when the synthesis is asked for, without a speaker that hangs', async () => {
    const dissenter = `let schema = JSON.parse(require('fs').readFileSync(process.env.KICKOFF_SCHEMA, 'utf8'));
      const ids = Object.keys(schema.properties.votes?.properties ?? {});
      console.log(JSON.stringify({ objections: [], duplicates: [], changed_because: '', position: 'Neither.',
        votes: Object.fromEntries(ids.map((id) => [id, 'disagree'])), reasons: ['One.', 'Two.'], alternatives: 'None.',
        claims: [{ text: 'Wait ' + ids.length, evidence: '' }], risks: [{ text: 'Haste.', severity: 'low' }], common_ground: 'None.' }))`;
    const providers = {
      against: { kind: 'command', command: ['node', '-e', dissenter] },
      stuck: { kind: 'command', command: ['sleep', '600'] },
    };
    const box = await withSpeakers(TWO, { providers, debate: { judge: 'claude' } });
    const agent = await connect(box);
    await agent.call('deliberation_start', { topic, speakers: [...TWO, 'against', 'stuck'], rounds: 3 });
    await agent.call('deliberation_run_until_blocked', { wait_seconds: 0 });
    await until(async () => (await agent.call('deliberation_status')).responses === 3);
    const waiting = await agent.call('deliberation_synthesize', { wait_seconds: 0 });
    expect(waiting).toMatchObject({ status: 'running', next: 'deliberation_synthesize', rounds: 2 });
    await agent.call('deliberation_respond', { speaker: 'stuck', skip: true });
    const result = await agent.call('deliberation_synthesize');
    expect(result).toMatchObject({ status: 'completed', closed_early: true, round: 2, absent: [{ speaker: 'stuck' }] });
    expect(['debater_r1', 'debater_r2', 'debater_r3'].map((role) => asked(box, role))).toEqual([2, 2, 0]);
  });

  it('is an error with the answers when the synthesis fails, and commits those', async () => {
    const box = await withSpeakers(TWO);
    set(box, 'fail-judge');
    const agent = await connect(box);
    await agent.call('deliberation_start', { topic, rounds: 2 });
    const result = await agent.fail('deliberation_synthesize');
    expect(result).toMatchObject({
      completeness: 'transcript',
      recommendation: null,
      problem: { code: 'judge_failed' },
    });
    expect(box.git('show', `HEAD:${result.output}`)).toContain('the synthesis failed');
    expect((await agent.call('deliberation_history')).history).toHaveLength(4);
  });

  it('makes up no report when nobody answers, leaves no work for the daemon, and can be started again', async () => {
    const box = await withSpeakers(TWO);
    const mend = set(box, 'fail-debater_r1');
    const agent = await connect(box);
    await agent.call('deliberation_start', { topic });
    expect(await agent.fail('deliberation_run_until_blocked')).toMatchObject({ problem: { code: 'no_quorum' } });
    mend();
    await box.kickoff('run', '--once');
    expect(callsOf(box)).toHaveLength(2);
    expect((await box.status()).runs).toMatchObject([{ state: 'cancelled', output: null }]);
    expect(await agent.call('deliberation_start', { topic })).toMatchObject({ reused: false, status: 'active' });
  });
});
