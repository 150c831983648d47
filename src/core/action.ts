import type { Problem } from './problem.js';
import type { Spend } from './speaker.js';

export type Edit =
  /**
   * Writes generated text. If the file holds bytes that were never committed and `otherwise` is given,
   * they stay and the text goes there instead.
   */
  | { readonly op: 'write'; readonly path: string; readonly text: string; readonly otherwise?: string }
  /** Commits a user's file exactly as it was read. One with a secret in it holds back the whole change. */
  | { readonly op: 'keep'; readonly path: string }
  /** Moves an event to the archive, under a name that is free. */
  | { readonly op: 'archive'; readonly path: string }
  /** Removes a file, unless it holds bytes that were never committed. */
  | { readonly op: 'remove'; readonly path: string };

export interface Notice {
  readonly event:
    | 'phase_finished'
    | 'approval_needed'
    | 'question_waiting'
    | 'review_starting'
    | 'blocked'
    | 'budget_spent';
  readonly title: string;
  readonly text: string;
}

/** One transition. Those that are ready together share a commit. */
export interface Change {
  readonly kind: 'change';
  /** The project or run that it is about. */
  readonly subject: string;
  /** What happened, in the imperative: "finish research". */
  readonly summary: string;
  readonly phase?: number;
  /** What caused it: `request`, `marker`, `job`, `edit`, `approval`, a control's name, … */
  readonly trigger: string;
  /** A verified person, or the providers that did the work. */
  readonly actor?: string;
  readonly spend?: Spend;
  readonly edits: readonly Edit[];
  readonly notices?: readonly Notice[];
  /** A job that must run at most once. Only the process that made this commit starts it, right afterwards. */
  readonly effect?: Job;
}

/** Slow work, run outside the loop. A key asks for its job again on every decision until the outcome is there. */
export interface Job<Input = unknown> {
  readonly kind: 'job';
  /** Unique and safe as a file name. The journal of turns and the budget of a run go by it. */
  readonly run: string;
  /** Raised by `retry`: the recorded turns of the run are reused, failed ones are asked anew. */
  readonly try: number;
  /** The project or run that it is for. */
  readonly subject: string;
  readonly label: string;
  /** Narrows the job's speakers to these. */
  readonly providers?: readonly string[];
  /** Plain JSON. The first input of a try is recorded, and a resumed job gets that one. */
  readonly input: Input;
}

export type JobState<Input = unknown, Output = unknown> =
  /** Not running here and without an outcome. `held` says why it stopped, when it did for a reason. */
  | { readonly state: 'idle'; readonly started: boolean; readonly held?: Problem }
  | { readonly state: 'running' }
  | { readonly state: 'done'; readonly input: Input; readonly output: Output; readonly spend: Spend }
  | { readonly state: 'failed'; readonly problem: Problem; readonly spend: Spend };

export type Action = Change | Job;
