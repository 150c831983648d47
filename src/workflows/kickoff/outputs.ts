import { splitFrontMatter } from '../../core/front-matter.js';
import { dateOf, fold, repositoryPath } from '../../core/names.js';
import { folderOf, MEETINGS, PLANS, projectPaths, RESEARCH } from '../../core/paths.js';
import { isProblem, type Problem, problem } from '../../core/problem.js';
import type { File } from '../../core/view.js';
import type { Paper } from './assignment.js';
import type { Sources } from './citations.js';
import { checkDocuments, DOCUMENT_FILES, type PlanSummary } from './documents.js';
import { type MeetingRecord, readMeeting } from './meeting-record.js';
import type { KickoffView, Project } from './project.js';
import { PHASE_NAMES } from './state.js';

export type WorkPhase = 0 | 1 | 2;

/** A phase's output as it stands in the work tree. */
export interface Output {
  /** The file, or the folder of the three documents. */
  readonly location: string;
  readonly paths: readonly string[];
  /** Those of the paths that could be read. */
  readonly files: readonly File[];
  /** Why the others could not. */
  readonly problems: readonly Problem[];
}

export interface Verdict {
  /** None if the phase passes. */
  readonly problems: readonly Problem[];
  readonly plan?: PlanSummary;
}

const FOLDERS = [RESEARCH, MEETINGS, PLANS] as const;

/** Where a phase's output goes when nothing says otherwise. */
export function defaultLocation({ name, state, now }: Project, phase: WorkPhase): string {
  const started = new Date(state.phases[phase].started_at ?? now);
  const date = dateOf(Number.isNaN(started.getTime()) ? now : started);
  return `${FOLDERS[phase]}/${[`${name}.md`, `${date}-${name}.md`, name][phase]}`;
}

/** A path as it is spelt on disk, which may differ in case or Unicode composition. */
function onDisk(path: string, view: KickoffView): string {
  if (view.exists(path)) return path;
  const folder = folderOf(path);
  return (
    view
      .list(folder)
      .map((entry) => (folder ? `${folder}/${entry}` : entry))
      .find((found) => fold(found) === fold(path)) ?? path
  );
}

async function readAt(location: string, phase: WorkPhase, view: KickoffView): Promise<Output> {
  const paths = phase === 2 ? DOCUMENT_FILES.map((file) => onDisk(`${location}/${file}`, view)) : [location];
  const files: File[] = [];
  const problems: Problem[] = [];
  for (const path of paths) {
    const file = await view.read(path);
    if (file && !isProblem(file)) files.push(file);
    else
      problems.push(
        file ??
          problem(
            'missing_output',
            path,
            `The ${PHASE_NAMES[phase]} phase needs this file, and it is not there.`,
            'Write it, or name another file in the marker with "output: PATH".',
          ),
      );
  }
  return { location, paths, files, problems };
}

/** Reads the path in the marker, else the one in the state, else the file named after the project or its topic. */
export async function readOutput(
  project: Project,
  phase: WorkPhase,
  view: KickoffView,
  marker?: { path: string; output?: string },
): Promise<Output> {
  const { name, state } = project;
  const named = marker?.output ?? [state.phases[phase].output ?? []].flat()[0];
  if (named) {
    const source = marker?.output ? marker.path : projectPaths.state(name);
    const path = repositoryPath(named, source);
    if (isProblem(path)) return { location: named, paths: [], files: [], problems: [path] };
    return readAt(phase === 2 ? path.replace(/\/[^/]*\.md$/i, '') : onDisk(path, view), phase, view);
  }
  const usual = defaultLocation(project, phase);
  if (phase !== 1 && view.exists(usual)) return readAt(usual, phase, view);
  const found = [name, state.topic].flatMap((subject) => view.find(FOLDERS[phase], subject).reverse());
  const outputs: Output[] = [];
  for (const location of new Set(found)) outputs.push(await readAt(location, phase, view));
  // Of several meetings, the latest that reached agreements: our blank template must not hide a person's record.
  const held = outputs.find(({ files: [file] }) => phase === 1 && file && !isProblem(readMeeting(file)));
  return (
    held ??
    outputs.find(({ location }) => !state.phases[phase].templates?.[location]) ??
    outputs[0] ??
    readAt(usual, phase, view)
  );
}

export async function readMeetingRecord(project: Project, view: KickoffView): Promise<MeetingRecord | undefined> {
  const [file] = (await readOutput(project, 1, view)).files;
  const record = file && readMeeting(file);
  return isProblem(record) ? undefined : record;
}

function sourcesOf(meeting: MeetingRecord | undefined, view: KickoffView): Sources {
  return { meeting, exists: (path) => view.exists(path) || view.exists(path.normalize('NFD')) };
}

function checkResearch({ path, text }: Paper): Problem[] {
  const split = splitFrontMatter(text, path);
  const body = isProblem(split) ? text : split.body;
  return body.trim() === ''
    ? [problem('empty_output', path, 'The research file is empty.', 'Write down what was found.')]
    : [];
}

/** Whether an output passes its phase. */
export async function checkOutput(
  project: Project,
  phase: WorkPhase,
  { files, problems }: Output,
  view: KickoffView,
): Promise<Verdict> {
  const [first] = files;
  if (problems.length > 0 || !first) return { problems };
  if (phase === 0) return { problems: checkResearch(first) };
  if (phase === 1) return { problems: [readMeeting(first)].filter(isProblem) };
  const { meeting, exists } = sourcesOf(await readMeetingRecord(project, view), view);
  // Documents that a job has just delivered may cite each other before they are written.
  const sources = { meeting, exists: (path: string) => files.some((file) => file.path === path) || exists(path) };
  const result = checkDocuments(files as [File, File, File], sources);
  return Array.isArray(result) ? { problems: result } : { problems: [], plan: result };
}
