import type { Job } from '../../core/action.js';
import { awaitJob, blockRun, type Run, type RunOutcome, runChange } from '../../core/run.js';
import { type Answer, hear } from './answers.js';
import type { Brainstormed } from './brainstorming.js';
import { clarify } from './clarify.js';
import { afterError, unavailable } from './fallback.js';
import type { FramingResult } from './framing.js';
import type { IdeaView } from './settings.js';
import { type Fallback, type Framed, fallbackOf, type IdeaState } from './state.js';

/**
 * request → framing → questions → debate → BS file
 *                                   └ error → consent → fallback → BS file
 */

export type IdeaInput =
  | { readonly id: string; readonly state: IdeaState; readonly stage: 'framing' }
  | { readonly id: string; readonly state: Framed; readonly stage: 'debate' }
  | { readonly id: string; readonly state: Framed; readonly stage: 'fallback'; readonly fallback: Fallback };

function jobOf(input: IdeaInput, providers?: readonly string[]): Job<IdeaInput> {
  const { id, state, stage } = input;
  const run = stage === 'debate' ? id : `${id}-${stage}`;
  return { kind: 'job', run, try: state.try, subject: id, label: stage, providers, input };
}

function frame(id: string, state: IdeaState, view: IdeaView): RunOutcome {
  const job = jobOf({ id, state, stage: 'framing' }, state.providers);
  const status = view.job<IdeaInput, FramingResult>(job);
  if (status.state === 'failed') return blockRun({ id, state }, status.problem, { spend: status.spend });
  if (status.state !== 'done') return awaitJob(job, status);
  const { framing, provider } = status.output;
  const framed: Framed = { ...state, framing };
  return runChange(id, framed, { summary: 'fill in the ledger', trigger: 'job', actor: provider, spend: status.spend });
}

async function debate(id: string, state: Framed, view: IdeaView): Promise<RunOutcome> {
  const offer = fallbackOf(state);
  const fallback = offer?.consent === 'person' || offer?.consent === 'auto' ? offer : undefined;
  const job = jobOf(fallback ? { id, state, stage: 'fallback', fallback } : { id, state, stage: 'debate' });
  const status = view.job<IdeaInput, Brainstormed>(job);
  if (status.state === 'failed') {
    const { problem, spend } = status;
    return fallback
      ? blockRun({ id, state }, unavailable(problem, 'The fallback could not be held.'), { spend })
      : afterError({ id, state }, problem, state.providers ?? view.providers, { spend });
  }
  if (status.state !== 'done') return awaitJob(job, status);
  const { conclude } = await import('./conclusion.js');
  return conclude({ id, state, fallback, spend: status.spend, ...status.output }, view);
}

/** Left lying, an answer to no question would settle the next one, or consent to a fallback. */
function setAside(id: string, state: IdeaState, { trigger, edits }: Answer): RunOutcome {
  const next: IdeaState = { ...state, answer: undefined };
  return runChange(id, next, { summary: 'set aside an answer to no question', trigger, edits });
}

export async function advance({ id, state, controls }: Run<IdeaState>, view: IdeaView): Promise<RunOutcome> {
  const { answer, wakeAt, problems } = hear(state, controls, view.now);
  if (answer && !state.question) return setAside(id, state, answer);
  if (wakeAt && state.question) return { activity: 'waiting', waitingFor: 'its answer to be written', wakeAt };
  const { framing } = state;
  const outcome = framing
    ? (clarify(id, { ...state, framing }, answer, view) ?? (await debate(id, { ...state, framing }, view)))
    : frame(id, state, view);
  return { ...outcome, wakeAt: wakeAt ?? outcome.wakeAt, problems: [...(outcome.problems ?? []), ...problems] };
}
