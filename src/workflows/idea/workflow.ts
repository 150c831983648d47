import { readControls } from '../../core/controls.js';
import { oneLine } from '../../core/escape.js';
import { eventOf, inboxOf } from '../../core/events.js';
import type { RunReport } from '../../core/report.js';
import { runIds, stepRun } from '../../core/run.js';
import type { Decision, Workflow } from '../../core/workflow.js';
import { accept } from './acceptance.js';
import { hear } from './answers.js';
import { takeConsent } from './fallback.js';
import { takeIn } from './intake.js';
import { advance, type IdeaInput } from './machine.js';
import { bar, progressOf } from './progress.js';
import { readIdea } from './read-state.js';
import type { IdeaSettings, IdeaView } from './settings.js';
import { type Fallback, fallbackOf, type IdeaState, ideaSchema } from './state.js';

type RunDecision = Decision & { readonly report: RunReport };

/** A run that lacks consent to its fallback is blocked, and all the same takes an answer. */
async function awaitConsent(
  decision: RunDecision,
  state: IdeaState,
  offer: Fallback,
  view: IdeaView,
): Promise<Decision> {
  const { run } = decision.report;
  const { controls, problems: unreadable } = await readControls(view.events(run), view);
  const { answer, wakeAt, problems } = hear(state, controls, view.now);
  const question = view.templates.render('idea/consent', state.language, {
    cause: oneLine(offer.cause.message),
    providers: offer.providers.join(', '),
  });
  return {
    action: decision.action ?? (answer && takeConsent(run, state, offer, answer).action),
    wakeAt,
    report: {
      ...decision.report,
      waiting_for: 'a person: consent to the fallback, or a retry',
      next: `kickoff answer ${run} yes`,
      question: question.trim(),
      problems: [...(state.problem ? [state.problem] : []), ...unreadable, ...problems],
    },
  };
}

async function stepIdea(id: string, view: IdeaView): Promise<Decision> {
  const decision = (await stepRun(id, ideaSchema, view, (run) => advance(run, view))) as RunDecision;
  const state = await readIdea(id, view);
  if (!state) return decision;
  const { report } = decision;
  const { status, question, brainstorm } = state;
  const offer = fallbackOf(state);
  if (status === 'blocked' && offer?.consent === 'asked') return awaitConsent(decision, state, offer, view);
  if (status === 'active' && question) return { ...decision, report: { ...report, question: question.text } };
  if (brainstorm === undefined) return decision;
  const { stage, project } = await progressOf(brainstorm, state.task, view);
  const detail = `${brainstorm}  ${bar(stage)}${project === undefined ? '' : `  (${project})`}`;
  const next = project === undefined ? `kickoff plan --from-idea ${brainstorm}` : report.next;
  return { ...decision, report: { ...report, detail, next } };
}

/** Keys are the IDs of runs, and the paths of `.idea` requests and of `BS-007.done` markers. */
export const ideaWorkflow: Workflow<IdeaSettings, IdeaInput> = {
  name: 'idea',
  keys: (view) => [
    ...runIds('idea', view),
    ...[...view.events(inboxOf('idea')), ...view.events(inboxOf('brainstorm'))].map(({ path }) => path),
  ],
  names: (key) => (key.includes('/') ? [] : [key]),
  step(key, view) {
    const event = key.includes('/') ? eventOf(key) : undefined;
    if (!event) return stepIdea(key, view);
    return event.kind === 'idea' ? takeIn(key, view) : accept(event, view);
  },
  async perform(input, tools) {
    if (input.stage === 'framing') return (await import('./framing.js')).frame(input.state, tools);
    const { brainstorm, fallBack } = await import('./brainstorming.js');
    return input.stage === 'debate'
      ? brainstorm(input.id, input.state, tools)
      : fallBack(input.id, input.state, input.fallback, tools);
  },
};
