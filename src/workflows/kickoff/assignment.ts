import type { Edit } from '../../core/action.js';
import type { Language } from '../../core/language.js';

export interface Paper {
  readonly path: string;
  readonly text: string;
}

/** Everything that the models need for one phase, fixed when its job starts. */
export interface Assignment {
  /** 0 research, 1 meeting, 2 documents. */
  readonly phase: 0 | 1 | 2;
  readonly project: string;
  readonly taskId: string;
  /** The whole request; it may be many lines. */
  readonly topic: string;
  readonly language: Language;
  /** YYYY-MM-DD. */
  readonly date: string;
  /** The files to write: one, or plan, context notes and checklist in that order. */
  readonly targets: readonly string[];
  readonly research?: Paper;
  readonly meeting?: Paper;
  /** The targets that exist already. They are revised as they stand. */
  readonly current: readonly Paper[];
  /** The reason of a rejection, or the correction of a redo. */
  readonly note?: string;
  /** What reviews advised. */
  readonly advice?: string;
}

export interface Delivery {
  /** One for each target, in their order. */
  readonly papers: readonly Paper[];
  /** The providers that did the work. */
  readonly providers: readonly string[];
  /** A sentence or two for the phase's report. */
  readonly summary: string;
  /** The debate behind it, as every run stores one. */
  readonly debate?: { readonly run: string; readonly edits: readonly Edit[] };
}
