import * as z from 'zod';
import { LIMITS } from '../core/limits.js';
import { isProblem, type Problem } from '../core/problem.js';
import { advance, askForSynthesis } from '../engine/deliberation/advance.js';
import { listCandidates } from '../engine/deliberation/candidates.js';
import { outcomeOf } from '../engine/deliberation/filing.js';
import type { SessionRecord } from '../engine/deliberation/record.js';
import { ballotOf, respond, turnIdOf } from '../engine/deliberation/respond.js';
import { findSession } from '../engine/deliberation/sitting.js';
import { readStanding, type Standing } from '../engine/deliberation/standing.js';
import { startDeliberation } from '../engine/deliberation/start.js';
import { candidatesOutput, historyOutput, standingOutput, synthesisOutput, turnOutput } from './deliberation-output.js';
import { type Call, defineTool, type Result, type Tool, waitSeconds } from './tool.js';

type Answer = Promise<Result<object> | Problem>;

const sessionId = z.string().max(200).optional().describe('Optional while only one deliberation is open.');
const texts = z.array(z.string()).optional();

function inSession<Input extends { session_id?: string }>(
  run: (record: SessionRecord, input: Input, call: Call) => Answer,
): (input: Input, call: Call) => Answer {
  return async (input, call) => {
    const record = findSession(call.workspace, input.session_id);
    return isProblem(record) ? record : run(record, input, call);
  };
}

/** Works for as long as the call may wait, and on after that. */
async function work(record: SessionRecord, call: Call, skipManual?: boolean): Promise<Standing> {
  const { workspace, errands, onActivity, patience } = call;
  const { signal, closing } = errands;
  await errands.attend(advance(workspace, record, { signal, closing, onActivity, skipManual }), patience);
  return readStanding(workspace, record);
}

const candidates = defineTool({
  name: 'deliberation_speaker_candidates',
  description: 'List the configured speakers and whether each is available. Calls no model.',
  effect: 'reads',
  input: z.object({}),
  output: candidatesOutput,
  async run(_, { workspace }) {
    const data = await listCandidates(workspace);
    return isProblem(data) ? data : { data };
  },
});

const start = defineTool({
  name: 'deliberation_start',
  description:
    'Open a review of one decision by several models, and get its session_id. Speakers that are not available are ' +
    'left out. Calls no model yet. A similar topic from the last 30 minutes gives that session again, as "reused".',
  effect: 'writes',
  input: z.strictObject({
    topic: z.string().describe('The decision, in a sentence.'),
    speakers: z.array(z.string().max(200)).max(LIMITS.speakers).optional().describe('The default ones otherwise.'),
    rounds: z.int().min(1).max(LIMITS.rounds).optional().describe('Lowered to max_rounds if it is more.'),
    context: z
      .union([
        z.string(),
        z.strictObject({
          task: z.string().optional(),
          decision: z.string().optional(),
          options: texts,
          constraints: texts,
          code: z.array(z.strictObject({ path: z.string(), text: z.string() })).optional(),
          previous: texts.describe('Earlier decisions.'),
        }),
      ])
      .optional()
      .describe('All that the speakers get to know: they do not read the repository.'),
    project: z.string().optional().describe('A kickoff project whose next phase gets the result as advice.'),
    fresh: z.boolean().optional().describe('Start anew even if a recent deliberation has a similar topic.'),
  }),
  output: standingOutput.extend({ reused: z.boolean() }),
  async run({ context, ...request }, { workspace }) {
    const parts = typeof context === 'string' ? { task: context } : context;
    const started = await startDeliberation(workspace, { ...request, context: parts });
    if (isProblem(started)) return started;
    return { data: { ...(await readStanding(workspace, started.record)).summary, reused: started.reused } };
  },
});

const run = defineTool({
  name: 'deliberation_run_until_blocked',
  description:
    'Hold the rounds, all speakers side by side, until they are over ("awaiting_synthesis") or a manual speaker must ' +
    'answer ("blocked"). Call it again while the status is "running".',
  effect: 'spends',
  input: z.strictObject({
    session_id: sessionId,
    skip_manual: z.boolean().optional().describe('Go on without the speakers that are answered by hand.'),
    wait_seconds: waitSeconds,
  }),
  output: standingOutput,
  run: inSession(async (record, { skip_manual }, call) => {
    const { summary, problem } = await work(record, call, skip_manual);
    return { data: summary, problem };
  }),
});

const route = defineTool({
  name: 'deliberation_route_turn',
  description: "Show whose turn it is and, if that speaker is manual, the turn's prompt. Calls no model.",
  effect: 'reads',
  input: z.strictObject({ session_id: sessionId }),
  output: turnOutput,
  run: inSession(async (record, _, { workspace }) => {
    const { summary, open } = await readStanding(workspace, record);
    const turn = open.find(({ manual }) => manual) ?? open[0];
    const whose = { current_speaker: turn?.speaker ?? null, turn_id: turn ? turnIdOf(turn) : null };
    if (!turn?.manual || turn.round === undefined) return { data: { ...summary, ...whose, manual: false } };
    const prompt = `${turn.turn.system}\n\n${turn.turn.prompt}`;
    const data = { ...summary, ...whose, next: 'deliberation_respond', manual: true, prompt, ballot: ballotOf(turn) };
    return { data, document: prompt };
  }),
});

const answer = defineTool({
  name: 'deliberation_respond',
  description: "Give a manual speaker's answer to its open turn, or skip a speaker for the rest of the deliberation.",
  effect: 'writes',
  input: z.strictObject({
    session_id: sessionId,
    speaker: z.string().max(200),
    content: z
      .string()
      .max(LIMITS.controlBytes)
      .optional()
      .describe(
        'The JSON that the prompt asks for, or Markdown with **Position:**, **Reasons:** (a list of 2 or 3), ' +
          '**Risks:**, **Alternatives:** and **Common ground:**, in English or Korean.',
      ),
    votes: z
      .record(z.string(), z.enum(['agree', 'disagree', 'abstain']))
      .optional()
      .describe('From round 2, by claim ID. A claim without a vote is abstained from.'),
    skip: z.boolean().optional(),
    turn_id: z.string().max(200).optional().describe('Refuses the response if that turn is no longer open.'),
  }),
  output: standingOutput,
  run: inSession(async (record, { turn_id: turnId, ...response }, { workspace }) => {
    const problem = await respond(workspace, record, { ...response, turnId });
    return { data: (await readStanding(workspace, record)).summary, problem };
  }),
});

const synthesize = defineTool({
  name: 'deliberation_synthesize',
  description:
    'End the deliberation: write the report (agreements, disagreements, recommended direction) and commit it. Manual ' +
    'turns are skipped, and a debate under way ends with its current round. Call it again while it is "running".',
  effect: 'spends',
  input: z.strictObject({ session_id: sessionId, wait_seconds: waitSeconds }),
  output: synthesisOutput,
  run: inSession(async (record, _, call) => {
    await askForSynthesis(call.workspace, record);
    const standing = await work(record, call);
    const { summary, problem } = standing;
    if (summary.status !== 'completed' && summary.status !== 'failed') return { data: summary, problem };
    const outcome = outcomeOf(call.workspace, record, standing);
    return { data: { ...summary, ...outcome }, document: outcome.report, problem };
  }),
});

const history = defineTool({
  name: 'deliberation_history',
  description: 'Every answer so far, by round, and, once the rounds are over, every claim with its votes.',
  effect: 'reads',
  input: z.strictObject({ session_id: sessionId }),
  output: historyOutput,
  run: inSession(async (record, _, { workspace }) => {
    const { summary, receipt, open } = await readStanding(workspace, record);
    const turns = receipt.round_history.flatMap(({ round, turns: spoken }) =>
      spoken
        .filter(({ failure }) => failure?.class !== 'strategy_cancelled')
        .map(({ seat, answer, failure }) => ({ round, speaker: seat, answer, failure: failure?.message ?? null })),
    );
    // Claims get their IDs and their count when a round is over.
    const claims = open[0]?.round === undefined ? receipt.claims : [];
    return { data: { ...summary, history: turns, claims } };
  }),
});

const status = defineTool({
  name: 'deliberation_status',
  description: 'Where a deliberation stands, what it has cost and which tool comes next.',
  effect: 'reads',
  input: z.strictObject({ session_id: sessionId }),
  output: standingOutput,
  run: inSession(async (record, _, { workspace }) => {
    const { summary, problem } = await readStanding(workspace, record);
    return { data: { ...summary, problem } };
  }),
});

export const DELIBERATION_TOOLS: readonly Tool[] = [candidates, start, run, route, answer, synthesize, history, status];
