import { z } from 'zod';
import { conform, parseJson } from '../../core/data.js';
import { projectPaths } from '../../core/paths.js';
import { isProblem } from '../../core/problem.js';
import type { IdeaView } from './settings.js';

const STAGES = ['idea', 'plan', 'go', 'sync'] as const;
export type Stage = (typeof STAGES)[number];

/** As much of a project's state as tells how far it has come. */
const projectSchema = z.object({
  idea: z.string().nullish(),
  status: z.string().optional(),
  dispatch: z.object({ status: z.string() }).optional(),
});

export interface Progress {
  readonly stage: Stage;
  /** The latest kickoff that was planned from the brainstorm, unless it was cancelled. */
  readonly project?: string;
  /** The task ID for the next one: BS-007, then BS-007.2. */
  readonly freeTask: string;
}

async function projectUnder(task: string, id: string, view: IdeaView): Promise<Omit<Progress, 'freeTask'> | undefined> {
  const project = view.owners(task).flatMap((key) => /^kickoff:(.+)/.exec(key)?.[1] ?? [])[0];
  const path = projectPaths.state(project ?? '');
  const text = project === undefined ? undefined : await view.committedText(path);
  const state = conform(parseJson(text ?? '{}', path), projectSchema, path, 'invalid_state');
  if (isProblem(state) || state.value.idea !== id || state.value.status === 'cancelled') return undefined;
  const { status, dispatch } = state.value;
  return { project, stage: status === 'closed' ? 'sync' : dispatch?.status === 'dispatched' ? 'go' : 'plan' };
}

/** A kickoff's task ID is its brainstorm's, or the one that the idea's request gave, so no project has to be searched. */
export async function progressOf(id: string, ownTask: string | undefined, view: IdeaView): Promise<Progress> {
  let latest = ownTask === undefined ? undefined : await projectUnder(ownTask, id, view);
  for (let number = 1; ; number++) {
    const task = number === 1 ? id : `${id}.${number}`;
    if (view.owners(task).length === 0) {
      return { stage: 'idea', ...latest, freeTask: ownTask && view.owners(ownTask).length === 0 ? ownTask : task };
    }
    latest = (await projectUnder(task, id, view)) ?? latest;
  }
}

/** The stages that have been reached are filled in. */
export function bar(stage: Stage): string {
  return STAGES.map((name, index) => `${index <= STAGES.indexOf(stage) ? '●' : '○'} ${name}`).join('  →  ');
}
