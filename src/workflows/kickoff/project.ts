import type { Change, Edit } from '../../core/action.js';
import type { Event } from '../../core/events.js';
import { baseName, projectPaths } from '../../core/paths.js';
import type { Gate } from '../../core/report.js';
import type { RunOutcome } from '../../core/run.js';
import type { Templates } from '../../core/templates.js';
import type { View } from '../../core/view.js';
import type { KickoffSettings } from './settings.js';
import { PHASE_NAMES, type State, stateText } from './state.js';

export type KickoffView = View<KickoffSettings>;

/** What every stage decides on, beside what it observes for itself. */
export interface Project {
  /** Its folder's name. */
  readonly name: string;
  readonly state: State;
  /** Its markers, approvals and controls. */
  readonly events: readonly Event[];
  readonly now: Date;
  readonly settings: KickoffSettings;
  readonly templates: Templates;
  readonly hasProviders: boolean;
}

/** A stage's decision, with its share of the project's report. */
export interface Outcome extends RunOutcome {
  readonly gate?: Gate;
}

export function projectOf(name: string, state: State, events: readonly Event[], view: KickoffView): Project {
  const { now, settings, templates } = view;
  return { name, state, events, now, settings, templates, hasProviders: view.providers.length > 0 };
}

export function isAuto({ hasProviders, settings }: Project, phase: 0 | 1 | 2): boolean {
  return hasProviders && settings.kickoff.phases[PHASE_NAMES[phase]] === 'auto';
}

export function markersOf({ events }: Project, phase: number): Event[] {
  return events.filter((event) => event.kind === 'done' && event.phase === phase);
}

/** A change that leaves the project in a new state. */
export function transition(
  project: Pick<Project, 'name'>,
  state: State | undefined,
  change: Omit<Change, 'kind' | 'subject' | 'edits'> & { edits?: readonly Edit[] },
): Outcome {
  const written: Edit[] = state
    ? [{ op: 'write', path: projectPaths.state(project.name), text: stateText(state) }]
    : [];
  return {
    activity: 'running',
    waitingFor: `the daemon, to ${change.summary}`,
    action: { kind: 'change', subject: project.name, ...change, edits: [...(change.edits ?? []), ...written] },
  };
}

/** Writes one of the project's own files, but never over a person's uncommitted edit of it. */
export function generated({ name }: Project, path: string, text: string): Edit {
  return { op: 'write', path, text, otherwise: projectPaths.proposal(name, baseName(path)) };
}
