import type { Change } from '../../core/action.js';
import { type Problem, problem } from '../../core/problem.js';
import { problemSchema } from '../../core/problem-schema.js';
import { blockRun, type RunOutcome, runChange } from '../../core/run.js';
import { type Answer, saysNo, saysYes } from './answers.js';
import type { Fallback, IdeaState } from './state.js';

/** The errors of the debate itself. A veto is a result, and a receipt that fails its check is no error to work around. */
const REAL_ERRORS = ['no_quorum', 'judge_failed', 'too_few_providers'];

/** The blocker, with the error as it was. */
export function unavailable(cause: Problem, verdict: string, remedy = cause.remedy): Problem {
  return problem('orchestra_unavailable', cause.path, `${cause.message} ${verdict}`, remedy);
}

/** What follows a failed debate: the fallback at once with `auto`, else a block that a person's consent lifts. */
export function afterError(
  run: { id: string; state: IdeaState },
  cause: Problem,
  working: readonly string[],
  change: Partial<Pick<Change, 'edits' | 'spend'>>,
): RunOutcome {
  const { id, state } = run;
  if (!REAL_ERRORS.includes(cause.code)) return blockRun(run, cause, change);
  if (working.length === 0) return blockRun(run, unavailable(cause, 'No provider is left for the fallback.'), change);
  const consent = state.auto ? 'auto' : 'asked';
  const fallback: Fallback = { try: state.try, cause: problemSchema.parse(cause), providers: [...working], consent };
  const next: IdeaState = { ...state, fallback, answer: state.auto ? undefined : null };
  if (state.auto) {
    return runChange(id, next, {
      summary: `fall back on ${working.join(', ')} (${cause.code})`,
      trigger: 'job',
      ...change,
    });
  }
  const remedy = `Give it with "kickoff answer ${id} yes". Or: ${cause.remedy}`;
  return blockRun({ id, state: next }, unavailable(cause, 'The fallback needs your consent.', remedy), change);
}

/** Only a plain yes spends money. Any other answer is taken in, and after a no the offer is gone. */
export function takeConsent(id: string, state: IdeaState, fallback: Fallback, { text, ...change }: Answer): RunOutcome {
  const take = (summary: string, next: Partial<IdeaState>): RunOutcome =>
    runChange(id, { ...state, answer: undefined, ...next }, { summary, ...change });
  if (saysYes(text)) {
    return take(`fall back on ${fallback.providers.join(', ')} (${fallback.cause.code})`, {
      status: 'active',
      problem: undefined,
      fallback: { ...fallback, consent: 'person' },
    });
  }
  if (!saysNo(text)) return take('set aside an answer that is neither yes nor no', { answer: null });
  return take('decline the fallback', {
    problem: unavailable(fallback.cause, 'The fallback was declined.'),
    fallback: { ...fallback, consent: 'declined' },
  });
}
