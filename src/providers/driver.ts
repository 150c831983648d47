import * as z from 'zod';
import type { Problem } from '../core/problem.js';
import type { Failure, Turn, Usage } from '../core/speaker.js';
import type { Environment } from './process.js';

/** A turn before its prompt is known. */
export type Shape = Omit<Turn, 'prompt'>;

/** A failure, with what it means for later calls. */
export interface Setback {
  readonly failure: Failure;
  /**
   * `again`: worth another try after a wait. `out`: no use calling it again in this run.
   * `cool`: nor in other runs for a while. Without one, only this turn has failed.
   */
  readonly next?: 'again' | 'out' | 'cool';
  /** The wait that the provider asked for. */
  readonly waitMs?: number;
  /** What it cost nonetheless. */
  readonly usage?: Usage;
}

export type Outcome = { readonly text: string; readonly usage?: Usage } | Setback;

/** One provider's bare calls. Journal, budget, timeout, retries and redaction are the panel's. */
export interface Driver {
  readonly family?: string;
  readonly model?: string;
  readonly hasTools?: boolean;
  /** Defaults for the settings of the same names. */
  readonly contextTokens: number;
  readonly concurrency: number;
  /** Its calls are known to cost nothing. */
  readonly free?: boolean;
  /** The configured command, which must still be as the user trusted it. */
  readonly command?: readonly string[];
  /** Values that must never show in an answer or an error. */
  readonly secrets?: readonly (string | undefined)[];
  /** What would make every call fail, as far as that shows without making one. */
  check?(): Promise<Problem | undefined>;
  /** Slow set-up that is no part of a call's time or cost, such as a download. */
  ready?(signal: AbortSignal): Promise<Setback | undefined>;
  /** Must settle soon after the signal is aborted; what it then returns is ignored unless it is an answer. */
  call(turn: Turn, signal: AbortSignal): Promise<Outcome>;
  prepare?(shape: Shape): void;
  close?(): Promise<void>;
}

export interface Place {
  /** The provider's name in the configuration. */
  readonly name: string;
  readonly root: string;
  readonly env: Environment;
  /** For what a driver shows a model beyond the prompt. */
  redact(text: string): Promise<string>;
}

/** The settings that every kind has. */
export const sharedSettings = {
  family: z.string().min(1).optional().describe('Whose model it is; a judge should come from another family.'),
  contextTokens: z.int().min(1024).optional().describe("The model's context window. Longer prompts are shortened."),
  concurrency: z.int().min(1).max(1000).optional().describe('Calls at a time; the others queue.'),
  price: z
    .strictObject({ input: z.number().min(0), output: z.number().min(0) })
    .optional()
    .describe('US dollars for a million tokens, for a provider that reports tokens but no cost.'),
};

export interface Kind<Schema extends z.ZodObject> {
  readonly schema: Schema;
  /** Cheap, and without I/O. */
  open(config: z.output<Schema>, place: Place): Driver;
}

export function defineKind<Schema extends z.ZodObject>(schema: Schema, open: Kind<Schema>['open']): Kind<Schema> {
  return { schema, open };
}
