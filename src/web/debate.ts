import * as z from 'zod';
import { conform, parseJson } from '../core/data.js';
import { isProblem, type Problem } from '../core/problem.js';
import { problemSchema } from '../core/problem-schema.js';

const names = z.array(z.string());
const cost = { input_tokens: z.number(), output_tokens: z.number(), cost_usd: z.number().nullable() };
const turn = z.object({
  ...cost,
  ms: z.number(),
  seat: z.string(),
  provider: z.string(),
  model: z.string().nullable(),
  failure: problemSchema.nullable(),
});

const speech = turn.extend({
  answer: z
    .object({
      position: z.string(),
      changed_because: z.string().optional(),
      reasons: names.optional(),
      alternatives: z.string().optional(),
      common_ground: z.string().optional(),
      votes: z.record(z.string(), z.string()).optional(),
      objections: z.array(z.object({ claim: z.string(), reason: z.string() })).optional(),
    })
    .nullable(),
  raised: names,
  changed_votes: names,
  changed_mind: z.boolean(),
});

const claim = z.object({
  id: z.string(),
  kind: z.string(),
  text: z.string(),
  evidence: z.string(),
  severity: z.string().nullable(),
  status: z.string(),
  voted: z.boolean(),
  raised_by: names,
  votes: z.record(z.string(), z.string()),
  objections: z.array(z.object({ seat: z.string(), round: z.number(), reason: z.string() })),
  duplicate_of: z.string().nullable(),
});

const idea = z.object({
  rank: z.number(),
  title: z.string(),
  reason: z.string(),
  impact: z.number(),
  confidence: z.number(),
  ease: z.number(),
  score: z.number(),
});

/** The part of a receipt that the page draws. A receipt is a file that anyone may have edited, so it is checked. */
const debateSchema = z.object({
  schema: z.literal('orchestration_run_receipt.v1', { error: 'this kickoffd reads version 1; upgrade it' }),
  effective_strategy: z.string(),
  gate_status: z.string(),
  degraded_reasons: names,
  ending: z.string(),
  problem: problemSchema.nullable(),
  seats: z.array(z.object({ seat: z.string(), provider: z.string(), persona: z.string().nullish() })),
  /** Only where claims are voted on. */
  consensus_metrics: z.object({}).optional(),
  round_history: z.array(z.object({ round: z.number(), ms: z.number(), turns: z.array(speech), agreed: names })),
  claims: z.array(claim),
  judgements: z.array(turn),
  verdict: z
    .object({ reasoning: z.string(), top_ideas: z.array(idea), winner: z.string().nullable(), contested: z.boolean() })
    .nullable(),
  recommendation: z.string().nullable(),
  usage: z.object({ ...cost, calls: z.number() }),
  timings: z.object({ total_ms: z.number() }),
});

export type DebateView = z.output<typeof debateSchema>;

export function readDebate({ path, text }: { path: string; text: string }): DebateView | Problem {
  const checked = conform(parseJson(text, path), debateSchema, path, 'invalid_receipt');
  return isProblem(checked) ? checked : checked.value;
}
