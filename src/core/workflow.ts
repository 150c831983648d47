import type { Action } from './action.js';
import type { Problem } from './problem.js';
import type { Report, ScheduleReport } from './report.js';
import type { Speaker } from './speaker.js';
import type { Templates } from './templates.js';
import type { View } from './view.js';

/** What to do about one key. Without an action, the key is settled; waiting is a result, not an error. */
export interface Decision {
  /** A running job that is no longer asked for stops before its next call, and can be resumed. */
  readonly action?: Action;
  /** Ends the key's running job at once, calls in flight too. */
  readonly abort?: boolean;
  readonly report?: Report;
  readonly schedule?: ScheduleReport;
  /** Problems that belong to no project or run. */
  readonly problems?: readonly Problem[];
  /** Decide again at this time, in milliseconds, even if nothing changes. */
  readonly wakeAt?: number;
}

export interface Excerpt {
  readonly path: string;
  readonly text: string;
  /** Whether the file goes on after this text. */
  readonly cut: boolean;
}

/** The tracked files that bear on a topic, within a size budget, with secrets left out. */
export interface Evidence {
  /** Tracked paths, the most relevant first; a large repository's list is cut short. */
  readonly paths: readonly string[];
  readonly excerpts: readonly Excerpt[];
}

/** What a job may use. */
export interface Tools<Settings> {
  readonly settings: Settings;
  readonly templates: Templates;
  /** In the configuration's order. */
  readonly speakers: readonly Speaker[];
  /** The same for every resumption of a run, so that shuffles, and with them prompts, repeat. */
  readonly seed: number;
  /** Computes plain JSON once for a run. Whatever goes into a prompt and could change meanwhile must pass through here. */
  remember<T>(name: string, compute: () => Promise<T>): Promise<T>;
  gather(topic: string, budgetBytes: number): Promise<Evidence>;
  /** Whether a file or folder is in the repository. */
  exists(path: string): boolean;
  /** Runs a trusted command in the repository's root, without a shell. */
  execute(command: readonly string[], env: Record<string, string>, timeoutSeconds: number): Promise<Execution>;
}

export interface Execution {
  /** Null if it was killed, or never started. */
  readonly exitCode: number | null;
  readonly started: boolean;
  /** The end of what it printed. */
  readonly output: string;
}

/** A state machine over files. It reads through a view and answers with data; the engine does the rest. */
export interface Workflow<Settings, Input = unknown> {
  readonly name: string;
  /** Everything that there is to decide about: projects, runs, requests. */
  keys(view: View<Settings>): string[] | Promise<string[]>;
  /** The names under which events reach a key. An event that reaches nobody is reported as a problem. */
  names?(key: string, view: View<Settings>): string[] | Promise<string[]>;
  /** Observes one key and decides. After a change it is asked again, until it settles. */
  step(key: string, view: View<Settings>): Promise<Decision>;
  /** Does a job. The result is plain JSON, or a problem if it failed; `View.job` hands either back. */
  perform?(input: Input, tools: Tools<Settings>): Promise<unknown>;
}
