import { conform, parseJson } from '../../core/data.js';
import { LIMITS } from '../../core/limits.js';
import { runPaths } from '../../core/paths.js';
import { isProblem } from '../../core/problem.js';
import type { IdeaView } from './settings.js';
import { type IdeaState, ideaSchema } from './state.js';

/** Nothing if the run is not there or its state cannot be used; its own report says why. */
export async function readIdea(id: string, view: IdeaView): Promise<IdeaState | undefined> {
  const file = await view.read(runPaths.state(id), LIMITS.controlBytes);
  if (!file || isProblem(file)) return undefined;
  const parsed = conform(parseJson(file.text, file.path), ideaSchema, file.path, 'invalid_state');
  return isProblem(parsed) ? undefined : parsed.value;
}
