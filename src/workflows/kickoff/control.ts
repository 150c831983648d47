import type { Edit } from '../../core/action.js';
import type { Control } from '../../core/controls.js';
import { type Problem, problem } from '../../core/problem.js';
import type { WorkPhase } from './outputs.js';
import { type Outcome, type Project, transition } from './project.js';
import { PHASE_NAMES, positionOf, type State, withPhase } from './state.js';
import { reopen, unblock } from './transitions.js';

/** Why a project cannot go back to a phase, if it cannot. */
export function redoRefusal(phase: number | undefined, position: number, path: string | null): Problem | undefined {
  const refuse = (message: string, remedy: string): Problem => problem('cannot_redo', path, message, remedy);
  if (position === 4)
    return refuse('The project is dispatched, and that cannot be taken back.', 'Start a new kickoff.');
  if (phase === undefined || phase < 0 || phase > 2)
    return refuse('A redo needs a phase from 0 to 2.', 'Give one, as in "phase: 1".');
  return phase > position
    ? refuse(`Phase ${phase} has not begun; the project is in phase ${position}.`, 'Choose an earlier phase.')
    : undefined;
}

/** The state after a control other than `redo`; nothing if the control has nothing to do. */
function apply(state: State, kind: Control['kind']): State | undefined {
  const { status, dispatch } = state;
  const phase = positionOf(state);
  if (status === 'closed' || status === 'cancelled') return undefined;
  if (kind === 'cancel') return { ...state, status: 'cancelled' };
  if (kind === 'pause') return status === 'paused' ? undefined : { ...state, status: 'paused' };
  if (kind === 'retry' && phase < 3 && state.phases[phase as WorkPhase].status === 'blocked') {
    return { ...unblock(state, phase as WorkPhase), status: 'active' };
  }
  // Back at the gate, where the signature and the documents are checked again before the next try.
  if (kind === 'retry' && phase === 4 && (dispatch?.status === 'failed' || dispatch?.status === 'unknown')) {
    return withPhase({ ...state, status: 'active' }, 3, { status: 'in_progress', completed_at: undefined });
  }
  return kind === 'resume' && status === 'paused' ? { ...state, status: 'active' } : undefined;
}

export function decideControl(project: Project, { kind, file, phase, note }: Control): Outcome | Problem {
  const { state } = project;
  const consumed: Edit = { op: 'archive', path: file.path };
  if (kind === 'answer')
    return problem('unusable_event', file.path, 'A kickoff asks no questions.', 'Delete the file.');
  if (kind !== 'redo') {
    // One with nothing to do is consumed too: left lying, it would act at some later time that nobody chose.
    const next = apply(state, kind);
    const summary = next ? kind : `${kind} (no change of state)`;
    return {
      ...transition(project, next, { summary, phase: positionOf(state), trigger: kind, edits: [consumed] }),
      abort: kind === 'cancel',
    };
  }
  const refusal = redoRefusal(phase, positionOf(state), file.path);
  if (refusal) return refusal;
  const back = reopen(project, state, phase as WorkPhase, note);
  const summary = `redo ${PHASE_NAMES[phase as WorkPhase]}`;
  return {
    ...transition(project, back.state, { summary, phase, trigger: kind, edits: [consumed, ...back.edits] }),
    abort: true,
  };
}
