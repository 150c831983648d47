import * as z from 'zod';
import type { Problem } from '../core/problem.js';
import type { Gate, Report, ScheduleReport } from '../core/report.js';
import type { Spend } from '../core/speaker.js';
import type { LogEntry } from '../engine/history.js';
import type { Status } from '../engine/status.js';
import type { PlanSummary } from '../workflows/kickoff/documents.js';

/** What the server and the page say to each other. The page imports only types from here. */

export interface ProviderStanding {
  readonly name: string;
  readonly kind: string;
  /** Why it is left alone, and until when, in milliseconds. */
  readonly cooling: { readonly until: number; readonly why: Problem } | null;
}

/** A model call of a job that is running. */
export interface LiveTurn {
  readonly provider: string;
  readonly role: string;
  readonly seat?: string;
  /** In milliseconds. */
  readonly started: number;
  readonly outcome?: { readonly ok: boolean; readonly ms: number; readonly usd: number | null };
}

export interface Overview {
  /** The name of the repository's folder. */
  readonly repository: string;
  readonly daemon: Status['daemon'];
  readonly problems: readonly Problem[];
  readonly schedules: readonly ScheduleReport[];
  readonly spent: Spend;
  readonly budget: { readonly callsPerDay: number; readonly usdPerDay: number };
  readonly providers: readonly ProviderStanding[];
  readonly turns: readonly (LiveTurn & { readonly subject: string })[];
  /** Raised when a watched file or the history may have changed. */
  readonly revision: number;
}

/** A project or run, with the name that commands take. */
export type Entry = Report & { readonly name: string };

/** One line of `/api/live`. The first has every report; later ones have the difference. */
export interface Update {
  readonly overview: Overview;
  readonly changed: readonly Entry[];
  readonly removed: readonly string[];
}

export interface Paper {
  readonly path: string;
  readonly text: string;
  /** Null for a file that is not Markdown. */
  readonly html: string | null;
}

/** What a project or run has beside its report. */
export interface Detail {
  readonly files: readonly string[];
  readonly timeline: readonly LogEntry[];
  /** The run whose receipt holds its debate. */
  readonly debate: string | null;
}

export interface BallotView {
  readonly gate: Gate;
  readonly documents: readonly (Paper & { readonly id: string })[];
  readonly plan: PlanSummary | null;
  readonly openItems: readonly string[];
  readonly advice: Paper | null;
  /** A unified diff against the request before this one. */
  readonly changes: string | null;
  /** The same against the versions that the page showed, if these are others. */
  readonly sinceShown: string | null;
}

export interface Accepted {
  readonly names: readonly string[];
  /** The files that were dropped. */
  readonly paths: readonly string[];
}

export interface Refusal {
  readonly problem: Problem;
  /** What there is to decide on now, when a decision was for other versions. */
  readonly ballot?: BallotView;
}

const name = z.string().min(1).max(400);
const note = z.string().max(20_000);
const shown = z.object({
  phase: z.int(),
  attempt: z.int(),
  repository: z.string(),
  documents: z.record(z.string(), z.string().regex(/^[0-9a-f]{40,64}$/)),
});

export const ballotSchema = z.object({ name, shown: shown.optional() });

export const decisionSchema = z.object({
  name,
  shown,
  decision: z.enum(['approve', 'reject']),
  reason: note.optional(),
});

export const commandSchema = z.discriminatedUnion('do', [
  z.object({ do: z.literal('kickoff'), topic: z.string(), project: name.optional() }),
  z.object({ do: z.literal('idea'), topic: z.string(), auto: z.boolean().optional() }),
  z.object({ do: z.literal('plan'), idea: name }),
  z.object({ do: z.literal('review'), topic: z.string() }),
  z.object({ do: z.literal('answer'), name, answer: note }),
  z.object({ do: z.literal('done'), name, phase: z.int().min(0).max(4) }),
  z.object({ do: z.literal('redo'), name, phase: z.int(), note: note.optional() }),
  z.object({ do: z.enum(['pause', 'resume']), name: name.optional() }),
  z.object({ do: z.enum(['cancel', 'retry', 'continue']), name }),
]);

export type Shown = z.output<typeof shown>;
export type Decision = z.output<typeof decisionSchema>;
export type Command = z.output<typeof commandSchema>;
