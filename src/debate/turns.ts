import type { Failure } from '../core/speaker.js';
import type { Answer } from './answer.js';
import type { Debate, Seat } from './setup.js';
import type { Material } from './shorten.js';
import type { Answered } from './structured.js';
import { wordsOf } from './words.js';

export interface Cost {
  readonly ms: number;
  readonly input_tokens: number;
  readonly output_tokens: number;
  /** Null when no provider said. */
  readonly cost_usd: number | null;
}

/** One turn, its repair included. */
export interface TurnRecord extends Cost {
  readonly role: string;
  readonly seat: string;
  readonly provider: string;
  readonly model: string | null;
  readonly model_family: string;
  /** Each call: the first try, then the repair. */
  readonly attempts: readonly (Cost & { readonly failure: Failure | null })[];
  /** Bytes of evidence that were left out to fit the prompt into the model. */
  readonly omitted_bytes: number;
  readonly failure: Failure | null;
}

export interface DebaterTurn extends TurnRecord {
  readonly answer: Answer | null;
  /** The IDs of the claims that it made. */
  readonly raised: readonly string[];
  /** The claims on which it now votes otherwise than before. */
  readonly changed_votes: readonly string[];
  readonly changed_mind: boolean;
}

export interface Round {
  readonly round: number;
  /** Its slowest turn; for `fastest`, the winner's. */
  readonly ms: number;
  /** In the order of the seats. */
  readonly turns: readonly DebaterTurn[];
  /** The claims that were agreed at its end. The first round's are the baseline from before anyone was persuaded. */
  readonly agreed: readonly string[];
}

export function totalOf(costs: readonly Cost[]): Cost {
  const sum = (key: keyof Cost): number => costs.reduce((total, cost) => total + (cost[key] ?? 0), 0);
  return {
    ms: Math.round(sum('ms')),
    input_tokens: sum('input_tokens'),
    output_tokens: sum('output_tokens'),
    cost_usd: costs.some(({ cost_usd }) => cost_usd !== null) ? Number(sum('cost_usd').toFixed(6)) : null,
  };
}

export function recordTurn(
  debate: Debate,
  role: string,
  { id, speaker }: Seat,
  answered: Answered<unknown>,
): TurnRecord {
  const attempts = answered.calls.map(({ reply }) => ({
    ms: Math.round(reply.ms),
    input_tokens: reply.ok ? reply.usage.inputTokens : 0,
    output_tokens: reply.ok ? reply.usage.outputTokens : 0,
    cost_usd: reply.ok ? reply.usage.usd : null,
    failure: reply.ok ? null : reply.failure,
  }));
  const record = {
    role,
    seat: id,
    provider: speaker.name,
    model: speaker.model ?? null,
    model_family: speaker.family,
    ...totalOf(attempts),
    attempts,
    omitted_bytes: Math.max(0, ...answered.calls.map(({ omittedBytes }) => omittedBytes)),
    failure: answered.ok ? null : answered.failure,
  };
  debate.onTurn?.(record);
  return record;
}

/** Like `Promise.all`, but an interruption waits for the calls in flight: they are paid for, and must be journaled. */
export async function together<Value>(turns: readonly Promise<Value>[]): Promise<Value[]> {
  await Promise.allSettled(turns);
  return Promise.all(turns);
}

/** What every turn reads first. */
export function briefing({ question, context = [], templates, language }: Debate): Material[] {
  return [{ label: wordsOf(templates, 'debate/words', language)('question'), text: question, weight: 4 }, ...context];
}
