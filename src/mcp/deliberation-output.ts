import * as z from 'zod';
import { problemSchema } from '../core/problem-schema.js';
import { STATUSES } from '../engine/deliberation/standing.js';

/** What the deliberation tools answer with, as clients are told. */

const absence = z.object({ speaker: z.string(), reason: z.string() });

export const standingOutput = z.object({
  session_id: z.string(),
  topic: z.string(),
  status: z.enum(STATUSES),
  next: z.string().nullable().describe('The tool to call next.'),
  speakers: z.array(z.string()),
  left_out: z.array(absence).describe('Asked for, but not available at the start.'),
  absent: z.array(absence).describe('Failed or skipped on the way.'),
  round: z.int(),
  rounds: z.int().describe('The most; it ends sooner at agreement.'),
  responses: z.int(),
  open_turns: z.array(z.object({ turn_id: z.string(), speaker: z.string(), manual: z.boolean() })),
  calls: z.int(),
  cost_usd: z.number().nullable(),
});

export const candidatesOutput = z.object({
  candidates: z.array(
    z.object({
      speaker: z.string(),
      kind: z.string(),
      available: z.boolean(),
      reason: z.string().nullable().describe('Why it is not available.'),
    }),
  ),
  default_speakers: z.array(z.string()),
  min_speakers: z.int(),
  max_rounds: z.int(),
  problems: z.array(problemSchema.loose()).describe('Of the configuration, such as providers that are not trusted.'),
});

export const turnOutput = standingOutput.extend({
  current_speaker: z.string().nullable(),
  turn_id: z.string().nullable(),
  manual: z.boolean(),
  prompt: z.string().describe('For a manual turn: what to answer.'),
  ballot: z.array(z.string()).describe('For a manual turn: the claims to vote on.'),
});

export const historyOutput = standingOutput.extend({
  history: z.array(
    z.object({
      round: z.int(),
      speaker: z.string(),
      answer: z.looseObject({ position: z.string() }).nullable(),
      failure: z.string().nullable(),
    }),
  ),
  claims: z.array(z.looseObject({ id: z.string(), text: z.string(), status: z.string() })),
});

export const synthesisOutput = standingOutput.extend({
  completeness: z.string().describe('complete, degraded, partial, transcript or failed.'),
  closed_early: z.boolean().describe('The synthesis was asked for before the last round.'),
  agreements: z.array(z.string()),
  cautions: z.array(z.string()).describe('Proposals that were not agreed, and risks.'),
  recommendation: z.string().nullable(),
  report: z.string().describe('Markdown.'),
  output: z.string().nullable().describe("The report's path, once it is committed."),
});
