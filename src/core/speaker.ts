import type { Problem } from './problem.js';

/** One question to one model, in a fresh session. */
export interface Turn {
  /** Names the turn, such as `debater_r1` or `judge`. `command` providers see it as KICKOFF_ROLE. */
  readonly role: string;
  /** Tells apart turns of one role on one provider: a persona, or the second judgement. */
  readonly seat?: string;
  readonly system: string;
  readonly prompt: string;
  /** A JSON Schema for the answer. The caller validates: a provider's own enforcement is only a help. */
  readonly schema?: Record<string, unknown>;
  /** Offers read-only tools on the repository, where the provider has them. */
  readonly research?: boolean;
  /** A second try after an unusable answer. A crash replays it like any turn, but `kickoff retry` asks it anew. */
  readonly repair?: boolean;
  readonly timeoutSeconds: number;
  /** Cancels this turn alone; it then fails as `strategy_cancelled`. */
  readonly signal?: AbortSignal;
}

export type FailureClass =
  | 'timeout'
  | 'empty_output'
  | 'rate_limited'
  | 'capacity_exhausted'
  | 'resource_exhausted'
  | 'binary_or_transport'
  | 'execution_error'
  | 'strategy_cancelled';

export interface Failure extends Problem {
  readonly class: FailureClass;
  readonly exitCode?: number;
}

/** Zero tokens, or a cost of null, mean that the provider did not say. */
export interface Usage {
  readonly inputTokens: number;
  readonly outputTokens: number;
  readonly usd: number | null;
}

export type Reply =
  | { readonly ok: true; readonly text: string; readonly usage: Usage; readonly ms: number }
  | { readonly ok: false; readonly failure: Failure; readonly ms: number };

/** A provider as a debate sees it: journaled, budgeted and retried underneath. */
export interface Speaker {
  /** The provider's name in the configuration. */
  readonly name: string;
  readonly kind: string;
  /** Whose model it is, such as `anthropic`; a provider of unknown make is its own family. */
  readonly family: string;
  readonly model?: string;
  /** Whether it reads the repository itself in a research turn. */
  readonly hasTools: boolean;
  /** The most UTF-8 bytes that system text, prompt and schema together may have. */
  readonly promptBytes: number;
  /** Resolves for every failure of the provider. Rejects only with `Interrupted`. */
  ask(turn: Turn): Promise<Reply>;
  /** A hint that a turn of this shape will follow, so that a slow process can start now. Costs nothing. */
  prepare?(turn: Omit<Turn, 'prompt'>): void;
}

export interface Spend extends Usage {
  readonly calls: number;
}

/** Unwinds a job that must stop now and go on later: on a pause, a shutdown or a spent budget. */
export class Interrupted extends Error {
  constructor(readonly reason?: Problem) {
    super(reason?.message ?? 'Interrupted.');
  }
}
