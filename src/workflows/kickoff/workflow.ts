import { readControls } from '../../core/controls.js';
import { inboxOf } from '../../core/events.js';
import { fold } from '../../core/names.js';
import { PROJECTS, projectPaths, runPaths } from '../../core/paths.js';
import { isProblem, type Problem, problem } from '../../core/problem.js';
import type { Decision, Workflow } from '../../core/workflow.js';
import { outputsOf } from './brief.js';
import { decideControl } from './control.js';
import { type DispatchInput, performDispatch } from './dispatch.js';
import { decideEdit, filledIn, observeEdit } from './edit.js';
import { takeIn } from './intake.js';
import { advance } from './machine.js';
import { type KickoffView, type Outcome, type Project, projectOf } from './project.js';
import { readRecord, type StateRecord } from './record.js';
import type { KickoffSettings } from './settings.js';
import { newState, positionOf, type State } from './state.js';
import type { PhaseInput } from './work.js';

/** Keys are projects' folder names, and the paths of requests. */
const isRequest = (key: string): boolean => key.includes('/');

function namesOf(name: string, { accepted, edit }: StateRecord): string[] {
  const task = accepted?.task_id ?? (isProblem(edit) ? undefined : edit?.task_id);
  return [...new Set([name, task ?? name].map(fold))];
}

function decisionOf(name: string, state: State, outcome: Outcome, problems: readonly Problem[] = []): Decision {
  const { action, abort, wakeAt, activity, waitingFor, next = null, gate = null } = outcome;
  const { task_id, topic, attempt } = state;
  const standing = {
    state: activity,
    waiting_for: waitingFor,
    next,
    problems: [...problems, ...(outcome.problems ?? [])],
  };
  return {
    action,
    abort,
    wakeAt,
    report: {
      project: name.normalize('NFC'),
      task_id,
      topic,
      phase: positionOf(state),
      attempt,
      ...standing,
      outputs: [...outputsOf(state), ...(state.phases[1].run ? [runPaths.receipt(state.phases[1].run)] : [])],
      gate,
    },
  };
}

function strayEvents({ events }: Project): Problem[] {
  const stray = events.filter(({ kind, phase = 5 }) => (kind === 'done' || kind === 'approval') && phase > 4);
  return stray.map(({ path, kind }) =>
    problem('unusable_event', path, 'Its name gives no phase from 0 to 4.', `Name it <task>-phase<N>.${kind}.`),
  );
}

/** Controls come before the state machine, so that a pause or a cancel holds whatever else is ready. */
async function steer(project: Project, view: KickoffView): Promise<Outcome> {
  const { controls, problems } = await readControls(project.events, view);
  for (const control of controls) {
    const outcome = decideControl(project, control);
    if (!isProblem(outcome)) return outcome;
    problems.push(outcome);
  }
  const outcome = await advance(project, view);
  return { ...outcome, problems: [...(outcome.problems ?? []), ...problems, ...strayEvents(project)] };
}

async function stepProject(name: string, view: KickoffView): Promise<Decision> {
  const record = await readRecord(name, view);
  if (!record) return { abort: true };
  const { accepted, edit } = record;
  const unreadable = (): State => ({
    ...newState({ project: 'unread', task_id: 'unread', topic: name, language: 'en', created_at: '' }),
    task_id: name,
  });
  const state = edit && !isProblem(edit) ? filledIn(name, edit, accepted, view) : (accepted ?? unreadable());
  const stuck = (shown: State, problems: readonly Problem[]): Decision =>
    decisionOf(name, shown, { activity: 'waiting', waitingFor: 'its state file to be repaired', problems });
  if (isProblem(edit)) return stuck(state, [edit]);

  const names = namesOf(name, record);
  const shared = names.find((one) => view.owners(one).length > 1);
  // Events under a shared name are nobody's until it is clear whose they are.
  const events = names.filter((one) => one !== shared).flatMap((one) => view.events(one));
  const clash = shared
    ? [
        problem(
          'name_taken',
          projectPaths.state(name),
          `"${shared}" also names another project or task.`,
          'Give the newer one another task ID.',
        ),
      ]
    : [];
  const project = projectOf(name, state, events, view);
  if (!edit) return decisionOf(name, state, await steer(project, view), clash);
  if (shared && !accepted) return stuck(state, clash);

  const adoption = decideEdit(project, await observeEdit(project, edit, accepted, view));
  if (adoption.outcome) return decisionOf(name, accepted ?? state, adoption.outcome);
  if (!adoption.unearned) return stuck(adoption.state, adoption.refusal ?? []);
  // The claim is ignored and the file left alone, but a real decision or a cancel still gets through.
  const outcome = await steer({ ...project, state: adoption.state }, view);
  const gets =
    outcome.action?.kind === 'change'
      ? ['approval', 'cancel', 'redo'].includes(outcome.action.trigger)
      : !outcome.action;
  return gets
    ? decisionOf(name, adoption.state, outcome, [adoption.unearned])
    : stuck(adoption.state, [adoption.unearned]);
}

export const kickoffWorkflow: Workflow<KickoffSettings, PhaseInput | DispatchInput> = {
  name: 'kickoff',
  keys: (view) => [
    ...view
      .list(PROJECTS)
      .filter((entry) => entry.endsWith('/'))
      .map((entry) => entry.slice(0, -1)),
    ...view.events(inboxOf('kickoff')).map(({ path }) => path),
  ],
  async names(key, view) {
    const record = isRequest(key) ? undefined : await readRecord(key, view);
    return record ? namesOf(key, record) : [];
  },
  step: (key, view) => (isRequest(key) ? takeIn(key, view) : stepProject(key, view)),
  async perform(input, tools) {
    if ('values' in input) return performDispatch(input, tools);
    const { performPhase } = await import('./auto/perform.js');
    return performPhase(input.assignment, tools);
  },
};
