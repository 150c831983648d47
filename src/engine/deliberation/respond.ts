import { conform, parseJson } from '../../core/data.js';
import { isProblem, type Problem, problem } from '../../core/problem.js';
import { type Answer, answerSchema, type Vote } from '../../debate/answer.js';
import type { Debate } from '../../debate/setup.js';
import { setback } from '../../providers/setbacks.js';
import { redact } from '../../repo/secrets.js';
import type { Workspace } from '../workspace.js';
import { answerOf, jsonOf } from './prose.js';
import type { SessionRecord } from './record.js';
import { failedReply, type OpenTurn } from './replay.js';
import { peek } from './sitting.js';

export interface Response {
  readonly speaker: string;
  readonly content?: string;
  readonly votes?: Readonly<Record<string, Vote>>;
  readonly skip?: boolean;
  /** Refuses the response if another turn is open by now. */
  readonly turnId?: string;
}

const FORM =
  'Give the JSON that the prompt asks for, or five parts: **Position:**, **Reasons:** (a list of 2 or 3), ' +
  '**Risks:** (1 or 2), **Alternatives:** and **Common ground:**.';

export function turnIdOf({ speaker, role }: OpenTurn): string {
  return `${role}:${speaker}`;
}

/** The IDs of the claims that a turn votes on. */
export function ballotOf({ turn }: OpenTurn): string[] {
  const fields = turn.schema?.properties as { votes?: { properties: object } } | undefined;
  return Object.keys(fields?.votes?.properties ?? {});
}

/** The speaker is absent from this turn on, and the report says so. */
export function skip(record: SessionRecord, open: OpenTurn): void {
  const message = `${open.speaker} was skipped.`;
  const { failure } = setback('empty_output', 'turn_skipped', message, 'Start a new deliberation to hear it.');
  record.keep(open, failedReply(failure));
}

function read(content: string, given: Response['votes'], debate: Debate, ballot: string[]): Answer | Problem {
  const stranger = Object.keys(given ?? {}).find((id) => !ballot.includes(id));
  if (stranger !== undefined) {
    const remedy = ballot.length > 0 ? `Vote on ${ballot.join(', ')}.` : 'The first round has no votes.';
    return problem('invalid_answer', null, `"${stranger.slice(0, 40)}" is not on the ballot.`, remedy);
  }
  const json = jsonOf(content);
  const data = json === undefined ? { value: answerOf(content, ballot.length > 0) } : parseJson(json, '');
  if (isProblem(data)) return { ...data, code: 'invalid_answer', path: null, remedy: FORM };
  const typed = data.value as Partial<Answer>;
  const votes = { ...Object.fromEntries(ballot.map((id) => [id, 'abstain'])), ...typed.votes, ...given };
  const checked = conform({ value: { ...typed, votes } }, answerSchema(debate, ballot), '', 'invalid_answer');
  return isProblem(checked) ? { ...checked, path: null, remedy: FORM } : checked.value;
}

/** Takes a manual speaker's answer to its open turn, or skips any speaker's. A refused answer leaves the turn open. */
export async function respond(
  workspace: Workspace,
  record: SessionRecord,
  response: Response,
): Promise<Problem | undefined> {
  const { speaker, content, votes, turnId } = response;
  const { debate, open } = await peek(workspace, record);
  const turns = open.filter(({ round }) => round !== undefined);
  const turn = turns.find((one) => one.speaker === speaker && (turnId ?? turnIdOf(one)) === turnIdOf(one));
  if (!turn) {
    const remedy = turns.length > 0 ? `Open are ${turns.map(turnIdOf).join(', ')}.` : 'Call deliberation_synthesize.';
    return problem('not_its_turn', null, `"${turnId ?? speaker}" has no open turn.`, remedy);
  }
  if (Boolean(response.skip) === (content !== undefined))
    return problem('usage', null, 'A response is an answer or a skip.', 'Give either content or skip: true.');
  if (content === undefined) return void skip(record, turn);
  if (!turn.manual) {
    const message = `${speaker} is a model, and nobody may answer in its name.`;
    return problem('not_manual', null, message, 'Call deliberation_run_until_blocked, or skip it.');
  }
  const answer = read(await redact(content), votes, debate, ballotOf(turn));
  if (isProblem(answer)) return answer;
  const usage = { inputTokens: 0, outputTokens: 0, usd: null };
  return void record.keep(turn, { ok: true, text: JSON.stringify(answer), usage, ms: 0 });
}
