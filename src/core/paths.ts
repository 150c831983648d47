/** Where things are in a repository, relative to its root. */

export const CONFIG_FILE = 'daemon.config.yaml';
export const WATCHED_ROOTS = ['memory', '.autopus'] as const;
export const EVENT_FOLDERS = ['memory/events', '.autopus/events'] as const;
export const INBOX = EVENT_FOLDERS[0];
export const ARCHIVE = 'memory/events/archive';
/** While this file exists the daemon advances nothing. Its body is the reason. */
export const PAUSE_FILE = 'memory/events/daemon.paused';
/** Holds the random ID that ties a signature to this repository. */
export const IDENTITY_FILE = 'memory/specs/repository.json';
export const TEMPLATE_OVERRIDES = 'memory/templates';

export const PROJECTS = 'memory/kickoff';
export const RESEARCH = 'memory/research';
export const MEETINGS = 'memory/meetings';
export const PLANS = 'memory/plans';
const DISPATCH = 'memory/dispatch';
export const REVIEWS = 'memory/reviews';
export const RUNS = '.autopus/runs';

export const projectPaths = {
  state: (project: string): string => `${PROJECTS}/${project}/kickoff-state.json`,
  brief: (project: string): string => `${PROJECTS}/${project}/brief.md`,
  request: (project: string): string => `${PROJECTS}/${project}/approval-request.md`,
  /** The whole request, when it is more than the one line in the state. */
  topic: (project: string): string => `${PROJECTS}/${project}/request.md`,
  /** What reviews advise; the next phase and the approval request carry it. */
  advice: (project: string): string => `${PROJECTS}/${project}/advice.md`,
  proposal: (project: string, file: string): string => `${PROJECTS}/${project}/proposals/${file}`,
  task: (project: string): string => `${DISPATCH}/${project}.md`,
};

export const runPaths = {
  state: (run: string): string => `${RUNS}/${run}/state.json`,
  receipt: (run: string): string => `${RUNS}/${run}/receipt.json`,
  transcript: (run: string): string => `${RUNS}/${run}/transcript.md`,
};

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** The folder that holds a path; empty for the root. */
export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}
