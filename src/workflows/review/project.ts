import { parseJson } from '../../core/data.js';
import { LIMITS } from '../../core/limits.js';
import { subjectOf } from '../../core/names.js';
import { baseName, MEETINGS, PLANS, PROJECTS, projectPaths, RESEARCH } from '../../core/paths.js';
import { isProblem } from '../../core/problem.js';
import type { File } from '../../core/view.js';
import type { ReviewView } from './settings.js';

/** Which project a review advises. Projects are known here by their names and state files alone. */

const OWNER = 'kickoff:';
/** Up to this many projects, each one's state is searched for a document that is not named after any. */
const MOST_SEARCHED = 300;

/** The project with a name or task ID. */
export function projectNamed(name: string, view: ReviewView): string | undefined {
  return view
    .owners(name.trim())
    .find((key) => key.startsWith(OWNER))
    ?.slice(OWNER.length);
}

/** The project that a document's path names: its folder of plans, or the file itself. */
export function projectAt(path: string, view: ReviewView): string | undefined {
  const folder = [PLANS, RESEARCH, MEETINGS].find((top) => path.startsWith(`${top}/`));
  const [first = ''] = folder ? path.slice(folder.length + 1).split('/') : [baseName(path)];
  return projectNamed(first.replace(/\.(md|markdown)$/i, ''), view) ?? projectNamed(subjectOf(first), view);
}

export interface ProjectFacts {
  readonly topic: string;
  readonly outputs: readonly string[];
  /** The fingerprints of the blank forms that the daemon wrote for people to fill in. */
  readonly blanks: readonly unknown[];
}

export async function projectFacts(name: string, view: ReviewView): Promise<ProjectFacts> {
  const file = await view.read(projectPaths.state(name), LIMITS.controlBytes);
  const data = file && !isProblem(file) ? parseJson(file.text, file.path) : undefined;
  const { topic, phases } = Object(isProblem(data) ? undefined : data?.value);
  const all = Object.values(Object(phases)).map((phase): { output?: unknown; templates?: unknown } => Object(phase));
  return {
    topic: typeof topic === 'string' ? topic : '',
    outputs: all.flatMap(({ output }) => output).filter((output) => typeof output === 'string'),
    blanks: all.flatMap(({ templates }) => Object.values(Object(templates))),
  };
}

/** The project that a document belongs to: by its path, its front matter, or a state that names it. */
export async function projectOf({ path, text }: File, view: ReviewView): Promise<string | undefined> {
  const header = /^\s*---\n([\s\S]*?)\n---/.exec(text.slice(0, 4000))?.[1] ?? '';
  const declared = /^(?:project|task(?:_id)?): *["']?([^"'\n]+)/im.exec(header)?.[1];
  const named = projectAt(path, view) ?? (declared && projectNamed(declared, view));
  if (named) return named;
  const folders = view.list(PROJECTS).filter((entry) => entry.endsWith('/'));
  for (const name of folders.length > MOST_SEARCHED ? [] : folders.map((entry) => entry.slice(0, -1))) {
    const { topic, outputs } = await projectFacts(name, view);
    if (outputs.some((output) => path === output || path.startsWith(`${output.replace(/\/$/, '')}/`))) return name;
    if (topic && subjectOf(topic) === subjectOf(baseName(path))) return name;
  }
  return undefined;
}
