import * as z from 'zod';
import { problemSchema } from '../../core/problem-schema.js';
import { runSchema } from '../../core/run.js';
import { STRATEGIES } from '../../debate/setup.js';
import { FIELDS, rowSchema } from './ledger.js';

export const AXES = ['value', 'usability', 'feasibility', 'viability'] as const;

const text = z.string();

/** The idea as it was understood before the debate. */
const framingSchema = z.looseObject({
  title: text,
  what: text,
  why: text,
  who: text,
  when: text,
  ledger: z
    .array(rowSchema)
    .refine((rows) => `${rows.map(({ field }) => field)}` === `${FIELDS}`, `expected the rows ${FIELDS.join(', ')}`),
  /** The three riskiest, the riskiest first. */
  assumptions: z.array(z.object({ axis: z.enum(AXES), text, impact: z.int(), uncertainty: z.int() })).min(1),
  tree: z
    .object({ outcome: text, opportunity: text, solutions: z.array(z.object({ solution: text, experiment: text })) })
    .nullable(),
  flow: z.array(z.object({ step: text, otherwise: text })),
  wireframe: z
    .object({
      current: z.array(text),
      target: z.array(text),
      hotspots: z.array(text),
      intent: z.enum(['assumed', 'deferred', 'confirmed', 'answered']),
      /** What the person said to it. */
      remark: text.optional(),
    })
    .nullable(),
  /** The top-level folders of the files that the idea would change, and of those that share its words. */
  folders: z.object({ changed: z.array(text), matching: z.array(text) }),
});

const reply = z.union([text, z.number().transform(String), z.boolean().transform((yes) => (yes ? 'yes' : 'no'))]);
const subject = z.enum([...FIELDS, 'wireframe']);

export const ideaSchema = runSchema.extend({
  language: z.enum(['en', 'ko']).default('en'),
  strategy: z.enum(STRATEGIES).default('debate'),
  providers: z.array(text).optional(),
  auto: z.boolean().default(false),
  deep_clarify: z.boolean().default(false),
  /** Whether a command puts the questions to a person at a terminal. */
  terminal: z.boolean().default(false),
  /** For the kickoff that is planned from it. */
  project: text.optional(),
  task: text.optional(),
  /** The open question. */
  question: z
    .looseObject({
      field: subject,
      text,
      asked_at: z.iso.datetime({ offset: true }),
      answer: reply.nullish(),
    })
    .nullish(),
  /** Where a person answers by editing the file. */
  answer: reply.nullish(),
  /** The questions that are over. The answer is null where the wait ran out. */
  asked: z.array(z.object({ field: subject, answer: text.nullable() })).default([]),
  fallback: z
    .object({
      /** The try that failed. A retry starts with the requested strategy again. */
      try: z.int(),
      cause: problemSchema,
      /** Those that still work. */
      providers: z.array(text),
      consent: z.enum(['asked', 'declined', 'person', 'auto']),
    })
    .optional(),
  /** The ID of the saved brainstorm. */
  brainstorm: text.optional(),
  framing: framingSchema.optional(),
});

export type IdeaState = z.output<typeof ideaSchema>;
export type Framing = z.output<typeof framingSchema>;
export type Framed = IdeaState & { readonly framing: Framing };
export type Fallback = NonNullable<IdeaState['fallback']>;

export function fallbackOf({ fallback, try: current }: IdeaState): Fallback | undefined {
  return fallback?.try === current ? fallback : undefined;
}
