import type { Edit } from '../../core/action.js';
import { oneLine } from '../../core/escape.js';
import { languageOf } from '../../core/language.js';
import { fold, isName } from '../../core/names.js';
import { projectPaths } from '../../core/paths.js';
import { type Problem, problem } from '../../core/problem.js';
import { checkOutput, readOutput, type WorkPhase } from './outputs.js';
import { type KickoffView, markersOf, type Outcome, type Project, transition } from './project.js';
import {
  GATES,
  PHASES,
  POINTS,
  pointOf,
  positionOf,
  type State,
  type WrittenState,
  withPhase,
  withPoint,
} from './state.js';
import { complete, reopen, unblock } from './transitions.js';
import { markerEdit } from './work.js';

/** A state file that someone dropped or edited: a proposed transition. */
export interface Proposal {
  readonly accepted?: State;
  readonly written: WrittenState;
  /** The phases that it newly calls completed, with what their checks say. */
  readonly claims: readonly {
    phase: WorkPhase;
    location: string;
    paths: readonly string[];
    problems: readonly Problem[];
  }[];
}

/** The written state, with whatever it leaves out taken from the accepted one or made up. */
export function filledIn(name: string, written: WrittenState, accepted: State | undefined, view: KickoffView): State {
  const topic = oneLine(written.topic || accepted?.topic || name, 200);
  const { idea, providers } = { ...accepted, ...written };
  return {
    ...written,
    project: name.normalize('NFC'),
    task_id: written.task_id ?? accepted?.task_id ?? name.normalize('NFC'),
    topic,
    language: written.language ?? accepted?.language ?? languageOf(topic, view.settings.language),
    idea,
    providers,
    attempt: accepted?.attempt ?? written.attempt,
    created_at: accepted?.created_at ?? written.created_at ?? view.now.toISOString(),
  };
}

export async function observeEdit(
  project: Project,
  written: WrittenState,
  accepted: State | undefined,
  view: KickoffView,
): Promise<Proposal> {
  const claims: Proposal['claims'][number][] = [];
  for (const phase of [0, 1, 2] as const) {
    const known = accepted?.phases[phase];
    const same = known?.status === 'completed' && (written.phases[phase].output ?? known.output) === known.output;
    if (phase >= positionOf(written) || same) continue;
    const output = await readOutput(project, phase, view);
    const { problems } = await checkOutput(project, phase, output, view);
    claims.push({ phase, location: output.location, paths: output.paths, problems });
  }
  return { accepted, written, claims };
}

function illegality({ name, state }: Project, { accepted, written }: Proposal): string | undefined {
  const [from, to] = [accepted ? positionOf(accepted) : 0, positionOf(written)];
  const early = PHASES.find((phase) => phase > to && written.phases[phase].status !== 'pending');
  if (!isName(name.normalize('NFC'))) return "The folder's name is not one of letters, digits, dots and hyphens";
  if (written.project && fold(written.project) !== fold(name))
    return `It names the project "${written.project}", but lies in the folder of "${name}"`;
  if (accepted && state.task_id !== accepted.task_id)
    return `The task ID cannot change from "${accepted.task_id}", as markers go by it`;
  if (to >= from && early !== undefined)
    return `Phase ${early} is ${written.phases[early].status}, but phase ${to} is not completed`;
  if (to < from && from === 4) return 'The project is dispatched, and that cannot be taken back';
  if (to < from && written.checksum && written.checksum !== accepted?.checksum)
    return 'It was edited from an earlier version, and the project has moved on since';
  return state.status === 'closed' && from < 4 ? 'Only a dispatched project can be closed' : undefined;
}

/** `state` is what the project is taken to be; `refusal` says why the file cannot be committed as that. */
export type Adoption = {
  readonly state: State;
  readonly outcome?: Outcome;
  readonly unearned?: Problem;
  readonly refusal?: readonly Problem[];
};

export function decideEdit(project: Project, proposal: Proposal): Adoption {
  const { name, settings } = project;
  const { accepted, written, claims } = proposal;
  const path = projectPaths.state(name);
  const undo = accepted ? `undo the edit ("git restore ${path}", or "git revert" if it is committed)` : 'delete it';
  const cause = illegality(project, proposal);
  if (cause)
    return {
      state: accepted ?? project.state,
      refusal: [problem('illegal_transition', path, `${cause}.`, `Correct the file, or ${undo}.`)],
    };
  const failed = claims.find(({ problems }) => problems.length > 0);
  if (failed) {
    const message = `It calls phase ${failed.phase} completed, but that phase does not pass its check.`;
    return {
      state: accepted ?? project.state,
      refusal: [problem('illegal_transition', path, message, `Complete the phase, or ${undo}.`), ...failed.problems],
    };
  }

  const from = accepted ? positionOf(accepted) : 0;
  const edits: Edit[] = [{ op: 'keep', path }];
  let { state } = project;
  let claimsApproval = from < 4 && written.phases[3].status === 'completed';
  // Approvals and the dispatch are ours to record. Only an outcome that we could not learn is a person's to settle.
  for (const gate of GATES) {
    const known = accepted ? pointOf(accepted, gate) : undefined;
    const isNew = pointOf(written, gate).status === 'approved' && known?.status !== 'approved';
    const guarded = gate === 3 || settings.kickoff.gates[POINTS[gate]] === 'approve';
    claimsApproval ||= isNew && guarded;
    if (guarded || !isNew)
      state = withPoint(state, gate, { status: 'pending', verified: undefined, documents: undefined, ...known });
  }
  const settles =
    written.dispatch?.status === 'dispatched' && accepted?.dispatch && accepted.dispatch.status !== 'dispatching';
  state = {
    ...state,
    dispatch: accepted?.dispatch && { ...accepted.dispatch, status: settles ? 'dispatched' : accepted.dispatch.status },
  };
  for (const phase of PHASES) {
    const known = accepted?.phases[phase];
    state = withPhase(state, phase, {
      ...known,
      ...state.phases[phase],
      output: state.phases[phase].output ?? known?.output,
    });
  }
  if (from < 4)
    state = withPhase(state, 3, {
      status: from === 3 ? accepted?.phases[3].status : 'pending',
      completed_at: undefined,
    });
  for (const { phase, location, paths } of claims) {
    state = complete(project, state, phase, location);
    const [marker] = markersOf(project, phase);
    edits.push(...paths.map((kept): Edit => ({ op: 'keep', path: kept })));
    edits.push(
      marker ? { op: 'keep', path: marker.path } : markerEdit({ ...project, state }, phase, { output: location }),
    );
  }

  const to = positionOf(state);
  const rejects =
    from === 3 && pointOf(written, 3).status === 'rejected' && accepted && pointOf(accepted, 3).status !== 'rejected';
  if (to < from || rejects) {
    const phase = Math.min(to, 2) as WorkPhase;
    const back = reopen(
      project,
      state,
      phase,
      (rejects ? pointOf(written, 3).reason : written.phases[phase].note) ?? undefined,
    );
    state = { ...back.state, status: state.status };
    edits.push(...back.edits);
  } else if (to < 3 && state.phases[to as WorkPhase].status !== 'blocked') {
    const before = accepted?.phases[to as WorkPhase].status;
    // A phase that the edit opens still needs its brief and templates, which starting it writes.
    if (before === 'blocked') state = unblock(state, to as WorkPhase);
    else if (before !== 'in_progress') state = withPhase(state, to as WorkPhase, { status: 'pending' });
  }

  if (claimsApproval && (settings.approval.mode === 'signed' || to !== 3)) {
    const message = 'It claims an approval, and only a signed decision gives one.';
    return {
      state,
      unearned: problem(
        'unsigned_approval',
        path,
        message,
        `Run "kickoff approve ${name}" when the project asks for it, or ${undo}.`,
      ),
    };
  }
  if (claimsApproval && markersOf(project, 3).length === 0) edits.push(markerEdit(project, 3, { approval: path }));
  const summary = accepted ? 'accept an edit of the state' : 'adopt the project';
  return { state, outcome: transition(project, state, { summary, phase: positionOf(state), trigger: 'edit', edits }) };
}
