import * as z from 'zod';
import type { Debate } from './setup.js';
import { keyIf, listOf, oneFor, prose } from './shape.js';

const vote = z.enum(['agree', 'disagree', 'abstain']);
const severity = z.enum(['low', 'medium', 'high', 'critical']);
export type Vote = z.output<typeof vote>;
export type Severity = z.output<typeof severity>;

/** All seats together open with about this many proposals, so that a ballot stays readable. */
const OPENING_PROPOSALS = 18;

// The return type is what `Answer` is inferred from. Reasons come before votes, as a model writes in key order.
export function answerSchema({ seats, policy = {} }: Debate, ballot: readonly string[]) {
  const voting = ballot.length > 0;
  const most = voting ? 2 : Math.max(2, Math.min(5, Math.floor(OPENING_PROPOSALS / seats.length)));
  const id = (): z.ZodType<string> => z.enum(ballot);
  const proposal = z.object({
    text: prose(400),
    evidence: prose(400, 0),
    ...keyIf(policy.categories?.length, 'category', () => z.enum(policy.categories ?? [])),
  });
  return z.object({
    ...keyIf(voting, 'objections', () => listOf(z.object({ claim: id(), reason: prose(400) }), 0, 6)),
    ...keyIf(voting, 'votes', () => oneFor(ballot, vote)),
    ...keyIf(ballot.length > 1, 'duplicates', () => listOf(z.object({ claim: id(), same_as: id() }), 0, 10)),
    position: prose(1500),
    ...keyIf(voting, 'changed_because', () => prose(400, 0)),
    ...keyIf(policy.fivePart, 'reasons', () => listOf(prose(400), 2, 3)),
    claims: listOf(proposal, voting ? 0 : 1, most),
    risks: listOf(z.object({ text: prose(400), severity }), policy.fivePart && !voting ? 1 : 0, voting ? 1 : 2),
    ...keyIf(policy.questions, 'questions', () => listOf(prose(300), 0, voting ? 1 : 2)),
    ...keyIf(policy.fivePart, 'alternatives', () => prose(600)),
    ...keyIf(policy.fivePart, 'common_ground', () => prose(600)),
  });
}

export type Answer = z.output<ReturnType<typeof answerSchema>>;
