import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Interrupted, type Speaker, type Turn } from '../../src/core/speaker.js';
import { runDebate } from '../../src/debate/debate.js';
import { refusedReceipt } from '../../src/debate/receipt.js';
import { cliResult, renderResult, renderTranscript } from '../../src/debate/render.js';
import { checkOptions, type Debate, STRATEGIES, seatsOf } from '../../src/debate/setup.js';
import { openTemplates } from '../../src/repo/templates.js';
import { failure, faultsOf, fill, type ScriptedSpeaker, scripted } from '../support/speakers.js';

const templates = openTemplates();
const base = { run: 'r1', question: 'Which queue?', strategy: 'debate', language: 'en' } as const;
const run = (speakers: Speaker[], more: Partial<Debate> = {}): ReturnType<typeof runDebate> =>
  runDebate({ ...base, seats: seatsOf(speakers), templates, seed: 7, timeoutSeconds: 5, ...more });
const IDEAS = { alpha: 'Use Redis', beta: 'Use Postgres', gamma: 'Use files' };
const idOf = (turn: Turn, text: string): string =>
  new RegExp(`^(C\\d+) .*?: ${text}`, 'm').exec(turn.prompt)?.[1] ?? '';

/** Each opens with an idea of its own, unless the script says otherwise. */
function trio(
  script: (name: string, turn: Turn) => unknown = () => undefined,
): [ScriptedSpeaker, ...ScriptedSpeaker[]] {
  return Object.entries(IDEAS).map(([name, text]) =>
    scripted(name, async (turn) => {
      const opening = turn.role !== 'judge' && !turn.prompt.includes('## Ballot');
      return (
        ((await script(name, turn)) as object) ??
        (opening ? { position: `${text}!`, claims: [{ text, evidence: '' }] } : {})
      );
    }),
  ) as [ScriptedSpeaker];
}

describe('rounds', () => {
  it('runs as many as asked, the first independently, and the judge also debates and reads them all', async () => {
    const speakers = trio(
      () => new Promise<undefined>((resolve) => setTimeout(() => setImmediate(resolve, undefined))),
    );
    const receipt = await run(speakers, { policy: { rounds: 3 }, judge: 'alpha' });
    const [{ turns, prepared }] = speakers;
    expect(turns.map(({ role }) => role)).toEqual(['debater_r1', 'debater_r2', 'debater_r3', 'judge', 'judge']);
    expect(prepared.map(({ role }) => role)).toEqual(['debater_r2', 'debater_r3', 'judge', 'judge']);
    expect(turns[0]?.prompt).not.toContain('Postgres');
    expect(turns[3]?.prompt).toMatch(/\[round 1\] position: Use Postgres![\s\S]*\[round 3\]/);
    expect(receipt).toMatchObject({ gate_status: 'passed', usage: { calls: 11, input_tokens: 1100, cost_usd: 0.11 } });
  });

  it('hides names and self-scores, but not a name that the question is about', async () => {
    const position = 'As Claude, I pick the Gemini API (confidence: 9/10). beta knows. Impact: 40 users. — beta';
    const speakers = trio((name, { role }) => (name === 'beta' && role === 'debater_r1' ? { position } : undefined));
    await run(speakers, { question: 'Is the Gemini API right?' });
    for (const { prompt } of speakers[0].turns.slice(1)) {
      expect(prompt).toMatch(/I pick the Gemini API.*Impact: 40 users/);
      expect(prompt).not.toMatch(/claude|beta|9\/10/i);
    }
  });

  it('shuffles for each reader, and makes the same prompts whoever answers first', async () => {
    const prompts = async (slow: string): Promise<string[]> => {
      const speakers = trio((name) => (name === slow ? new Promise((done) => setTimeout(done, 5)) : undefined));
      await run(speakers);
      return speakers.flatMap(({ turns }) => turns.map(({ prompt }) => prompt));
    };
    const first = await prompts('alpha');
    expect(await prompts('gamma')).toEqual(first);
    expect(new Set(first.filter((prompt) => prompt.includes('## Ballot'))).size).toBe(3);
  });

  it('counts votes on IDs, keeps the minority and its objection, and shows who changed their mind', async () => {
    const speakers = trio((name, turn) => {
      if (turn.role !== 'debater_r2') return undefined;
      const [redis, postgres, files] = Object.values(IDEAS).map((text) => idOf(turn, text)) as [string, string, string];
      const lone = name === 'gamma';
      const votes = {
        [redis]: 'disagree',
        [postgres]: lone ? 'disagree' : 'agree',
        [files]: lone ? 'agree' : 'disagree',
      };
      return { votes, objections: lone ? [{ claim: postgres, reason: 'One more server' }] : [] };
    });
    const receipt = await run(speakers);
    expect(Object.fromEntries(receipt.dissent.map(({ text, status }) => [text, status]))).toEqual({
      'Use Redis': 'rejected',
      'Use Postgres': 'agreed',
      'Use files': 'disputed',
    });
    expect(receipt.round_history[1]?.turns.map(({ changed_votes }) => changed_votes.length)).toEqual([1, 0, 0]);
    expect(renderResult(receipt, templates)).toContain('Objection by gamma, round 2: One more server');
  });

  it('folds claims that most voters call the same, and stops at agreement', async () => {
    const speakers = trio((_, { role }) =>
      role === 'debater_r2' ? { duplicates: [{ claim: 'C1', same_as: 'C3' }] } : undefined,
    );
    const receipt = await run(speakers, { policy: { rounds: 6, stopAtAgreement: true, closing: 'none' } });
    expect(receipt).toMatchObject({ agreements: ['C1', 'C2'], ending: 'agreement', dispatch_count: 6 });
  });

  it('lets an interruption out, after the calls in flight have ended', async () => {
    let ended = 0;
    const speakers = trio(async (name) => {
      if (name === 'alpha') throw new Interrupted();
      await new Promise((done) => setTimeout(done, 5));
      ended++;
    });
    await expect(run(speakers)).rejects.toBeInstanceOf(Interrupted);
    expect(ended).toBe(2);
  });
});

describe('the judge', () => {
  it('is reported as contested, before the recommendation, when it always picks the first', async () => {
    const receipt = await run(trio());
    expect(receipt.verdict).toMatchObject({ contested: true, winner: null });
    expect(renderResult(receipt, templates)).toMatch(/Contested[\s\S]*Same family[\s\S]*## Recommendation/);
  });

  it('is upheld when both orders agree, and code computes and ranks ICE', async () => {
    const outsider = scripted('delta', ({ prompt }) => ({
      winner: /## (Participant .) .*\n.*\n.*Use Postgres/.exec(prompt)?.[1],
      ideas: [
        { claim: 'C1', reason: 'r', impact: 2, confidence: 3, ease: 4, score: 99 },
        { claim: 'C2', reason: 'r', impact: 9, confidence: 8, ease: 7 },
      ],
    }));
    const receipt = await run(trio(), { judge: 'delta', speakers: [outsider] });
    expect(receipt.verdict).toMatchObject({
      winner: 'beta',
      top_ideas: [{ claim: 'C2', score: 5.04 }, { score: 0.24 }],
    });
    expect(renderResult(receipt, templates)).not.toContain('Read this first');
  });

  it('blocks the gate when it fails, and no debater speaks in its place', async () => {
    const receipt = await run(trio((_, { role }) => (role === 'judge' ? failure('timeout') : undefined)));
    expect(receipt).toMatchObject({ gate_status: 'blocked', judge_status: 'failed', recommendation: null });
    expect(receipt.degraded_reasons).toEqual(['judge_failure']);
  });

  it('is replaced when its provider timed out, which is not asked again', async () => {
    const speakers = trio((name) => (name === 'alpha' ? failure('timeout') : undefined));
    const receipt = await run(speakers, { judge: 'alpha' });
    expect(speakers[0].turns).toHaveLength(1);
    expect(receipt).toMatchObject({ gate_status: 'degraded', failed_providers: ['alpha'], timings: { total_ms: 30 } });
    expect(receipt.judge_provider_selection).toMatchObject({
      selected_judge_provider: 'beta',
      replaced_provider: 'alpha',
    });
    expect(renderResult(receipt, templates)).toMatch(/Absent:\*\* alpha[\s\S]*## Recommendation/);
  });
});

describe('failures', () => {
  it('names the cause of a lost quorum and pays for nothing more', async () => {
    const receipt = await run(trio((name) => (name === 'alpha' ? undefined : failure('execution_error', 'HTTP 401.'))));
    expect(receipt).toMatchObject({ gate_status: 'blocked', judge_status: 'skipped', dispatch_count: 3 });
    expect(cliResult(receipt, templates).merged).toContain('HTTP 401.');
  });

  it('gives a review a partial synthesis of its five-part answers', async () => {
    const speakers = trio((name, { role }) =>
      name !== 'alpha' && role === 'debater_r2' ? failure('timeout') : undefined,
    );
    const receipt = await run(speakers, { policy: { rounds: 3, closing: 'synthesis', fivePart: true, partial: true } });
    expect(receipt).toMatchObject({
      gate_status: 'degraded',
      recommendation: 'text',
      judgements: [{ seat: 'synthesis' }],
    });
    expect(renderTranscript(receipt, templates)).toMatch(/Partial[\s\S]*Common ground/);
  });

  const good = JSON.stringify({ position: 'p', claims: [{ text: 'c', evidence: '' }], risks: [] });
  it.each([
    ['bare', `\uFEFF${good}\r\n`, 1],
    ['fenced', `Here:\r\n\`\`\`JSON\r\n${good}\r\n\`\`\`\r\nDone.`, 1],
    ['preceded by thoughts', `<think>{}</think>${good}`, 1],
    ['truncated', good.slice(0, -3), 2],
    ['nested in something else', `{"finding": ${good}}`, 2],
    ['given twice', `\`\`\`\n${good}\n\`\`\`\n\`\`\`\n${good}\n\`\`\``, 2],
  ])('reads JSON that is %s, or asks once more and never guesses', async (_, text, calls) => {
    const speaker = scripted('alpha', () => text);
    const receipt = await run([speaker], { strategy: 'fastest' });
    expect(speaker.turns.map(({ repair }) => repair)).toEqual([undefined, true].slice(0, calls));
    expect(receipt.recommendation).toBe(calls === 1 ? 'p' : null);
  });

  it('shortens a long prompt visibly, keeps every claim on the ballot, and says so', async () => {
    const speakers = ['a', 'b', 'c'].map((name) =>
      scripted(name, (turn) => fill(turn.schema ?? {}, { items: 1, text: () => name + '한'.repeat(300) }) as object, {
        promptBytes: 7000,
      }),
    );
    const receipt = await run(speakers, { context: [{ label: 'File', text: '가'.repeat(500_000) }] });
    for (const { system, prompt, schema } of speakers.flatMap(({ turns }) => turns)) {
      expect(Buffer.byteLength(system + prompt + JSON.stringify(schema))).toBeLessThanOrEqual(7000);
      expect(prompt).toContain('[Shortened: ');
    }
    expect(speakers[0]?.turns[1]?.prompt.match(/^C\d+ \(/gm)).toHaveLength(6);
    expect(receipt.shortened).toHaveLength(8);
  });

  it('has a result for a debate that was never held', () => {
    const refusal = { code: 'budget_spent', path: null, message: 'Spent.', remedy: 'Wait.' };
    const result = cliResult(refusedReceipt(base, refusal), templates);
    expect(result.receipt).toMatchObject({ gate_status: 'blocked', round_history: [], dissent: [] });
    expect(result.merged).toContain('Spent. Wait.');
  });
});

describe('strategies', () => {
  it('hands each stage of a pipeline the last answer, past a stage that failed', async () => {
    const speakers = trio((name) => (name === 'beta' ? failure('empty_output') : undefined));
    const receipt = await run(speakers, { strategy: 'pipeline' });
    expect(speakers[2]?.turns).toMatchObject([
      { role: 'pipeline_stage', prompt: expect.stringContaining('Use Redis!') },
    ]);
    expect(receipt).toMatchObject({ gate_status: 'degraded', recommendation: 'Use files!' });
  });

  it('cancels the others once the fastest has answered, and does not call that a failure', async () => {
    const cancelled = ({ signal }: Turn): Promise<unknown> =>
      new Promise((done) => signal?.addEventListener('abort', () => done(failure('strategy_cancelled'))));
    const receipt = await run(
      trio((name, turn) => (name === 'beta' ? undefined : cancelled(turn))),
      { strategy: 'fastest' },
    );
    expect(receipt).toMatchObject({ gate_status: 'passed', usable_providers: ['beta'], failed_providers: [] });
  });

  it('vetoes a consensus that is split on a critical risk', async () => {
    const speakers = trio((name, turn) => {
      if (!turn.prompt.includes('## Ballot')) return { risks: [{ text: 'Leak', severity: 'critical' }] };
      return { votes: { C1: 'agree', C2: name === 'alpha' ? 'agree' : 'disagree' } };
    });
    expect(await run(speakers, { strategy: 'consensus' })).toMatchObject({
      critical_veto: true,
      gate_status: 'blocked',
    });
  });

  it.each([
    { rounds: 1 },
    { rounds: '11' },
    { rounds: 'two' },
    { strategy: 'consensus', rounds: 2 },
    { strategy: 'fastest', judge: 'a' },
    { strategy: 'debat' },
    { judge: 'z' },
    { providers: ['a', 'a'] },
  ])('refuses %j as wrong usage', (options) => {
    expect(checkOptions(options, ['a', 'b'])).toMatchObject({ code: 'usage' });
  });

  it('can use any answer that is valid under the schema, and every schema suits every vendor', async () => {
    const texts = fc.array(fc.oneof(fc.string({ unit: 'binary' }), fc.constant('x\n## Forged')), { minLength: 1 });
    const setting = fc.record({ strategy: fc.constantFrom(...STRATEGIES), language: fc.constantFrom('en', 'ko') });
    const property = fc.asyncProperty(setting, texts, fc.nat(3), fc.nat(5), async (more, words, items, stride) => {
      let n = 0;
      const how = {
        items,
        text: () => words[n++ % words.length] ?? '',
        pick: (count: number) => (n++ * stride) % count,
      };
      const speakers = trio((_, turn) => fill(turn.schema ?? {}, how));
      const receipt = await run(speakers, { ...more, policy: { rounds: 3, fivePart: true, questions: true } });
      expect(receipt).toMatchObject({ attempts: 1, absent: [], quorum_met: true });
      expect(speakers[0].turns.flatMap(({ schema }) => faultsOf(schema ?? {}))).toEqual([]);
      expect(JSON.parse(JSON.stringify(receipt))).toEqual(receipt);
      expect(renderTranscript(receipt, templates)).not.toMatch(/^## Forged/m);
    });
    await fc.assert(property, { seed: 3, numRuns: 40 });
  });
});

describe('a small model', () => {
  it('makes no claim by naming the IDs of others, though its answer stays on record', async () => {
    const claims = ['C1', 'C2. C3.'].map((text) => ({ text, evidence: '' }));
    const receipt = await run(trio((_, { role }) => (role === 'debater_r2' ? { claims } : undefined)));
    expect(receipt.claims.map(({ text }) => text).sort()).toEqual(Object.values(IDEAS).sort());
    expect(receipt.round_history[1]?.turns[0]?.answer?.claims).toEqual(claims);
  });

  it('is told that its answer broke off, and the remedy is more room', async () => {
    const speakers = trio((name) => (name === 'alpha' ? '{"claims": [{"text": "a"}, {"text": "On and on' : undefined));
    const { absent } = await run(speakers);
    expect(speakers[0].turns[1]?.prompt).toContain('must be shorter');
    expect(absent).toMatchObject([{ failure: { remedy: expect.stringContaining('providers.alpha.maxTokens') } }]);
  });
});
