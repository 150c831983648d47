import type { Problem } from './problem.js';

export type Activity =
  /** A job runs, or would if a daemon did. */
  | 'running'
  /** For a person's file, marker or answer, or for a time. */
  | 'waiting'
  /** For a signed decision. */
  | 'approval'
  | 'blocked'
  | 'paused'
  | 'cancelled'
  | 'dispatched'
  | 'done';

interface Standing {
  readonly topic: string;
  readonly state: Activity;
  /** What it waits for and why, in words. */
  readonly waiting_for: string;
  /** The command to type next. */
  readonly next: string | null;
  readonly problems: readonly Problem[];
}

/** What an approval would sign. */
export interface Gate {
  readonly phase: number;
  readonly attempt: number;
  readonly repository: string;
  /** Blob IDs by path. */
  readonly documents: Readonly<Record<string, string>>;
  /** The same for the request before this one. */
  readonly previous?: Readonly<Record<string, string>>;
  /** The path of the approval request. */
  readonly request: string;
}

export interface ProjectReport extends Standing {
  readonly project: string;
  readonly task_id: string;
  /** 0 to 3, and 4 once dispatched. */
  readonly phase: number;
  readonly attempt: number;
  /** The files of the phases so far. */
  readonly outputs: readonly string[];
  readonly gate: Gate | null;
}

export interface RunReport extends Standing {
  readonly run: string;
  /** `debate`, `idea` or `review`. */
  readonly kind: string;
  /** The file that holds the result, once there is one. */
  readonly output: string | null;
  /** What it asks a person, while it waits for `kickoff answer`. */
  readonly question?: string;
  /** One more line about it, such as how far an idea has come. */
  readonly detail?: string;
}

export interface ScheduleReport {
  readonly name: string;
  readonly cron: string;
  readonly timezone: string;
  /** What it does, in words. */
  readonly does: string;
  readonly last_run: string | null;
  readonly next_run: string | null;
}

export type Report = ProjectReport | RunReport;
