import { LIMITS } from '../../core/limits.js';
import { fold } from '../../core/names.js';
import { projectPaths } from '../../core/paths.js';
import { isProblem, type Problem, problem } from '../../core/problem.js';
import type { File } from '../../core/view.js';
import type { KickoffView } from './project.js';
import { parseState, type State, type WrittenState } from './state.js';

/** A project's state file: what kickoffd last wrote, and what someone has made of it since. */
export interface StateRecord {
  /** Absent for a state that a user dropped. */
  readonly accepted?: State;
  readonly edit?: WrittenState | Problem;
}

const HISTORY_DEPTH = 20;
const records = new WeakMap<File, StateRecord>();

function sealedIn(text: string | undefined, path: string, name: string): State | undefined {
  const parsed = text === undefined ? undefined : parseState(text, path);
  return parsed && !isProblem(parsed) && fold(parsed.sealed?.project ?? '') === fold(name) ? parsed.sealed : undefined;
}

/** An edit may have been committed or pushed, so our last version is not always the branch's. */
async function lastAccepted(name: string, path: string, view: KickoffView): Promise<State | undefined> {
  const committed = await view.committedText(path);
  if (committed === undefined) return undefined;
  return (
    sealedIn(committed, path, name) ??
    (await view.history(path, HISTORY_DEPTH)).map((text) => sealedIn(text, path, name)).find(Boolean)
  );
}

/** Nothing if the folder is not a project. */
export async function readRecord(name: string, view: KickoffView): Promise<StateRecord | undefined> {
  const path = projectPaths.state(name);
  const file = await view.read(path, LIMITS.controlBytes);
  if (!file || isProblem(file)) {
    if (!file && !(await view.committedId(path))) return undefined;
    const gone = problem(
      'missing_state',
      path,
      'The state file was deleted.',
      `Run "git restore ${path}", or commit the deletion to drop the project.`,
    );
    return { accepted: await lastAccepted(name, path, view), edit: file ?? gone };
  }
  let record = records.get(file);
  if (!record) {
    const parsed = parseState(file.text, path);
    const own = !isProblem(parsed) && file.committed && parsed.sealed && fold(parsed.sealed.project) === fold(name);
    record = own
      ? { accepted: parsed.sealed }
      : { accepted: await lastAccepted(name, path, view), edit: isProblem(parsed) ? parsed : parsed.written };
    records.set(file, record);
  }
  return record;
}
