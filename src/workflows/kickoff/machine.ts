import { decideDispatch, observeDispatch } from './dispatch.js';
import { decideGate, observeGate, openGate } from './gate.js';
import { decideHold, holdsOf, observeHold } from './hold.js';
import type { KickoffView, Outcome, Project } from './project.js';
import { decideStart, observeStart } from './start.js';
import { type PhaseNumber, positionOf, type State } from './state.js';
import { decideWork, observeWork } from './work.js';

interface Stage {
  readonly when: (state: State, project: Project) => boolean;
  readonly run: (project: Project, view: KickoffView) => Promise<Outcome>;
}

/** A stage observes what it needs through the view, and then decides without it. */
function stage<Seen>(
  when: Stage['when'],
  observe: (project: Project, view: KickoffView) => Promise<Seen>,
  decide: (project: Project, seen: Seen) => Outcome,
): Stage {
  return { when, run: async (project, view) => decide(project, await observe(project, view)) };
}

function rest(status: State['status'], outcome: (name: string) => Outcome): Stage {
  return { when: (state) => state.status === status, run: async ({ name }) => outcome(name) };
}

const isPending = (state: State): boolean => state.phases[positionOf(state) as PhaseNumber].status === 'pending';

/**
 * The state machine. The first row that applies decides.
 *
 *   start 0 → work 0 → [gate 0] → start 1 → work 1 → start 2 → work 2 → [gate 2] → start 3 → gate 3 → dispatch → closed
 *
 * A rejection goes back to start 2 (start 0 from gate 0), and a redo to the start of any earlier phase.
 * A schedule may hold the job of a work stage until its time.
 */
const STAGES: readonly Stage[] = [
  rest('closed', () => ({ activity: 'done', waitingFor: 'nothing: it is closed' })),
  rest('cancelled', () => ({ activity: 'cancelled', waitingFor: 'nothing: it was cancelled', abort: true })),
  rest('paused', (name) => ({
    activity: 'paused',
    waitingFor: 'a person to resume it',
    next: `kickoff resume ${name}`,
  })),
  stage((state) => positionOf(state) === 4, observeDispatch, decideDispatch),
  stage((state) => openGate(state) !== undefined, observeGate, decideGate),
  stage(isPending, observeStart, decideStart),
  stage((_, project) => holdsOf(project).length > 0, observeHold, decideHold),
  stage(() => true, observeWork, decideWork),
];

export function advance(project: Project, view: KickoffView): Promise<Outcome> {
  return (STAGES.find(({ when }) => when(project.state, project)) as Stage).run(project, view);
}
