import { isProblem, type Problem, problem } from '../core/problem.js';
import { unattendedNames } from '../providers/attendance.js';
import { redact } from '../repo/secrets.js';
import { handOff, type PlanOrder } from '../workflows/idea/hand-off.js';
import { checkIdea } from '../workflows/idea/intake.js';
import { bar, progressOf } from '../workflows/idea/progress.js';
import { readIdea } from '../workflows/idea/read-state.js';
import { flowText } from '../workflows/idea/visual.js';
import { runRequest } from './requests.js';
import { inspect } from './status.js';
import type { Submission } from './submit.js';
import type { Workspace } from './workspace.js';

export interface IdeaOptions {
  readonly strategy?: string;
  readonly providers?: readonly string[];
  /** Asks nothing, consents to the fallback, and plans the brainstorm once it is saved. */
  readonly auto?: boolean;
  readonly deepClarify?: boolean;
  /** The name of the kickoff that is planned from it. */
  readonly project?: string;
  /** Says that the caller puts the questions to a person as they come. */
  readonly terminal?: boolean;
}

/** An `.idea` request, checked first so that a mistake leaves no file behind. Its one name is the run's ID. */
export function ideaRequest({ setup }: Workspace, topic: string, options: IdeaOptions = {}): Submission | Problem {
  const request = runRequest('idea', topic, { ...options });
  if (isProblem(request)) return request;
  const checked = checkIdea(topic, options, unattendedNames(setup.config.providers));
  if (!isProblem(checked)) return request;
  return checked.code === 'no_provider' ? (setup.invalid ?? checked) : checked;
}

export interface PlanSubmission extends Submission {
  /** Reads how far the brainstorm has come by now, as its ID and the bar. */
  progress(): Promise<string>;
}

/** The `.kickoff` request that holds a brainstorm's hand-off. It has no file if the brainstorm has a kickoff already. */
export async function planRequest(workspace: Workspace, order: PlanOrder): Promise<PlanSubmission | Problem> {
  if (/[/\\]/.test(order.project ?? '')) {
    return problem('usage', null, 'That makes no project name.', 'Give one of letters, digits and hyphens.');
  }
  const result = await handOff(order, null, (await inspect(workspace)).view());
  if (isProblem(result)) return result;
  const { id, project, ownTask, request } = result;
  return {
    files: request ? [{ path: request.path, text: await redact(request.text) }] : [],
    names: [id, project],
    async progress() {
      const { stage } = await progressOf(id, ownTask, (await inspect(workspace)).view());
      return `${id}  ${bar(stage)}`;
    },
  };
}

export interface SavedIdea {
  readonly id: string;
  readonly title: string;
  readonly path: string;
  /** The Visual Brief's flow, in a line. */
  readonly flow: string;
  /** What the wireframe draws attention to; empty without one. */
  readonly hotspots: readonly string[];
  /** The kickoff that was planned from it. */
  readonly project: string | undefined;
}

/** The gist of the brainstorm that a run has saved, if it has. */
export async function savedIdea(workspace: Workspace, run: string): Promise<SavedIdea | undefined> {
  const view = (await inspect(workspace)).view();
  const { brainstorm: id, output: path, framing, task } = (await readIdea(run, view)) ?? {};
  if (!id || !path || !framing) return undefined;
  const { project } = await progressOf(id, task, view);
  const hotspots = framing.wireframe?.hotspots ?? [];
  return { id, title: framing.title, path, flow: flowText(framing.flow), hotspots, project };
}
