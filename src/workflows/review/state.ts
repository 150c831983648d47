import * as z from 'zod';
import { conform, parseJson } from '../../core/data.js';
import { LIMITS } from '../../core/limits.js';
import { runPaths } from '../../core/paths.js';
import { isProblem } from '../../core/problem.js';
import { runSchema } from '../../core/run.js';
import type { File } from '../../core/view.js';
import { REVIEW_QUORUM, REVIEW_ROUNDS, type ReviewView } from './settings.js';

const texts = z.array(z.string()).default([]);

/** What a finished review advises, short enough for a prompt and an approval request. */
const resultSchema = z.object({
  completeness: z.enum(['complete', 'degraded', 'partial', 'transcript']),
  recommendation: z.string().nullable(),
  agreed: texts,
  cautions: texts,
});

export const reviewSchema = runSchema.extend({
  language: z.enum(['en', 'ko']).default('en'),
  /** Set when nobody asked for it. */
  unasked: z
    .object({
      /** When the time to cancel it is over. */
      starts_at: z.string(),
      /** The versions of the document that say nothing new: the one that was read, and the one that was committed then. */
      versions: texts,
    })
    .optional(),
  project: z.string().optional(),
  file: z.string().optional(),
  providers: texts,
  rounds: z.int().min(1).max(LIMITS.rounds).default(REVIEW_ROUNDS),
  quorum: z.int().min(1).default(REVIEW_QUORUM),
  passages: z.array(z.object({ signal: z.string(), line: z.int(), text: z.string() })).default([]),
  options: texts,
  constraints: texts,
  /** What related reviews concluded. */
  previous: texts,
  /** The run on the same topic whose result this one takes, in place of its own debate. */
  reuses: z.string().optional(),
  /** Why the daemon cancelled it. Absent when a person did. */
  dropped: z.string().optional(),
  finished_at: z.string().optional(),
  result: resultSchema.optional(),
});

export type ReviewState = z.output<typeof reviewSchema>;
export type Result = z.output<typeof resultSchema>;

/** Another review's state, if it can be read. */
export async function stateOf(id: string, view: ReviewView): Promise<ReviewState | undefined> {
  const file = await view.read(runPaths.state(id), LIMITS.controlBytes);
  const parsed = file && !isProblem(file) ? parseFile(file, reviewSchema) : undefined;
  return isProblem(parsed) ? undefined : parsed?.value;
}

export function parseFile<Value>(
  { path, text }: Pick<File, 'path' | 'text'>,
  schema: z.ZodType<Value>,
): ReturnType<typeof conform<Value>> {
  return conform(parseJson(text, path), schema, path, 'invalid_state');
}
