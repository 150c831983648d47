import * as z from 'zod';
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
  /** Whether it has had a kickoff, cancelled or not. */
  readonly wasPlanned: boolean;
  /** The task ID for the next one: BS-007, then BS-007.2. */
  readonly freeTask: string;
}

/** The kickoff with a task ID, if it was planned from this brainstorm. A cancelled one is back at the idea. */
async function kickoffUnder(task: string, id: string, view: IdeaView): Promise<{ project: string; stage: Stage }[]> {
  const [project] = view.owners(task).flatMap((key) => /^kickoff:(.+)/.exec(key)?.[1] ?? []);
  if (project === undefined) return [];
  const path = projectPaths.state(project);
  const text = await view.committedText(path);
  const state = conform(parseJson(text ?? '{}', path), projectSchema, path, 'invalid_state');
  if (isProblem(state) || state.value.idea !== id) return [];
  const { status, dispatch } = state.value;
  if (status === 'cancelled') return [{ project, stage: 'idea' }];
  return [{ project, stage: status === 'closed' ? 'sync' : dispatch?.status === 'dispatched' ? 'go' : 'plan' }];
}

/** A kickoff's task ID is its brainstorm's, or the one that the idea's request gave, so no project has to be searched. */
export async function progressOf(id: string, ownTask: string | undefined, view: IdeaView): Promise<Progress> {
  const isFree = (task: string): boolean => view.owners(task).length === 0;
  const kickoffs = ownTask === undefined ? [] : await kickoffUnder(ownTask, id, view);
  let task = id;
  for (let number = 2; !isFree(task); task = `${id}.${number++}`)
    kickoffs.push(...(await kickoffUnder(task, id, view)));
  return {
    stage: 'idea',
    ...kickoffs.findLast(({ stage }) => stage !== 'idea'),
    wasPlanned: kickoffs.length > 0,
    freeTask: ownTask !== undefined && isFree(ownTask) ? ownTask : task,
  };
}

/** The stages that have been reached are filled in. */
export function bar(stage: Stage): string {
  return STAGES.map((name, index) => `${index <= STAGES.indexOf(stage) ? '●' : '○'} ${name}`).join('  →  ');
}
