import type { Edit } from '../../core/action.js';
import { projectPaths } from '../../core/paths.js';
import type { WorkPhase } from './outputs.js';
import type { Project } from './project.js';
import { GATES, PHASES, POINTS, pointOf, type State, withPhase, withPoint } from './state.js';

/** A phase is completed. If a review follows it and needs no approval, the report is all that it takes. */
export function complete({ now, settings }: Project, state: State, phase: WorkPhase, location: string): State {
  const at = now.toISOString();
  const done = withPhase(state, phase, {
    status: 'completed',
    output: location,
    completed_at: state.phases[phase].completed_at ?? at,
    revise: undefined,
    templates: undefined,
    problem: undefined,
  });
  if (phase === 1) return done;
  if (settings.kickoff.gates[POINTS[phase]] === 'approve') return withPoint(done, phase, { status: 'pending' });
  return pointOf(state, phase).status === 'approved' ? done : withPoint(done, phase, { status: 'reported', at });
}

/**
 * Goes back to a phase. The same change raises `attempt` and archives the markers and approvals from that phase on,
 * so nothing from the earlier attempt can count for this one.
 */
export function reopen(
  project: Project,
  from: State,
  phase: WorkPhase,
  note: string | undefined,
): { state: State; edits: Edit[] } {
  let state: State = { ...from, status: 'active', attempt: from.attempt + 1, dispatch: undefined };
  for (const later of PHASES.filter((number) => number >= phase)) {
    const { status, revise } = from.phases[later];
    state = withPhase(state, later, {
      status: 'pending',
      started_at: undefined,
      completed_at: undefined,
      try: undefined,
      run: undefined,
      problem: undefined,
      revise: later === 3 ? undefined : later === phase || status === 'completed' || revise,
      note: later === phase ? note : undefined,
    });
  }
  for (const gate of GATES.filter((number) => number >= phase)) {
    const { documents, previous } = pointOf(from, gate);
    const cleared = { at: undefined, verified: undefined, documents: undefined, advice: undefined };
    state = withPoint(state, gate, { status: 'pending', ...cleared, previous: documents ?? previous });
  }
  const outdated = project.events.filter((event) => event.phase !== undefined && event.phase >= phase);
  return {
    state,
    edits: [
      ...outdated.map(({ path }): Edit => ({ op: 'archive', path })),
      { op: 'remove', path: projectPaths.request(project.name) },
    ],
  };
}

/** A blocked phase gets another try. */
export function unblock(state: State, phase: WorkPhase): State {
  return withPhase(state, phase, {
    status: 'in_progress',
    try: (state.phases[phase].try ?? 1) + 1,
    problem: undefined,
  });
}
