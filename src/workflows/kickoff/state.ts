import * as z from 'zod';
import { conform, parseJson, toJson } from '../../core/data.js';
import { digest, isName } from '../../core/names.js';
import { isProblem, type Problem } from '../../core/problem.js';
import { problemSchema } from '../../core/problem-schema.js';

/** One of some words, in any case and with spaces or hyphens for underscores. */
function word<const T extends string>(...words: [T, ...T[]]) {
  const tidy = (value: unknown): unknown =>
    typeof value === 'string' ? value.trim().toLowerCase().replace(/[ -]/g, '_') : value;
  return z.preprocess(tidy, z.enum(words));
}

const text = z.string().nullish();
const name = z.preprocess(
  (value) => (typeof value === 'number' ? String(value) : typeof value === 'string' ? value.trim() : value),
  z.string().refine(isName, 'expected a name of letters, digits, dots and hyphens'),
);
const blobs = z.record(z.string(), z.string());

const phaseSchema = z
  .looseObject({
    status: word('pending', 'in_progress', 'blocked', 'completed').default('pending'),
    output: z.union([z.string(), z.array(z.string())]).nullish(),
    started_at: text,
    completed_at: text,
    /** Raised by `retry`. */
    try: z.int().min(1).optional(),
    /** Set when the phase runs again: its files are then revised, not protected as the user's. */
    revise: z.boolean().optional(),
    note: text,
    /** The run that holds the receipt of its debate. */
    run: z.string().refine(isName).optional(),
    /** The fingerprints of the templates that we wrote, by path, to tell an untouched one from a person's work. */
    templates: blobs.optional(),
    problem: problemSchema.optional(),
  })
  .prefault({});

const pointSchema = z
  .looseObject({
    status: word('pending', 'reported', 'approved', 'rejected').default('pending'),
    by: text,
    at: text,
    /** Whether a listed approver's signature stands behind it. */
    verified: z.boolean().optional(),
    reason: text,
    /** The blob IDs that the open request, or the approval, is about. */
    documents: blobs.optional(),
    previous: blobs.optional(),
    /** The blob ID of the advice that the request shows. */
    advice: z.string().optional(),
  })
  .prefault({});

const stateSchema = z.looseObject({
  version: z.literal(1, { error: 'this kickoffd reads version 1; upgrade it' }).default(1),
  project: name.optional(),
  task_id: name.optional(),
  topic: text,
  language: z.enum(['en', 'ko']).optional(),
  /** The brainstorm that it was planned from. */
  idea: text,
  providers: z.array(z.string()).optional(),
  status: word('active', 'paused', 'cancelled', 'closed').default('active'),
  attempt: z.int().min(1).default(1),
  created_at: text,
  /** Written for readers; `phases` decides. */
  current_phase: z.unknown().optional(),
  phases: z.looseObject({ 0: phaseSchema, 1: phaseSchema, 2: phaseSchema, 3: phaseSchema }),
  approval_points: z
    .looseObject({ phase0_review: pointSchema, phase2_review: pointSchema, phase3_approval: pointSchema })
    .prefault({}),
  dispatch: z
    .looseObject({
      status: word('dispatching', 'dispatched', 'failed', 'unknown'),
      team: z.string(),
      /** The same for every try of one approval. */
      key: z.string(),
      try: z.int().min(1),
      at: z.string(),
      detail: text,
    })
    .optional(),
  /** Tells our own writing from an edit, however the edit arrived. It is no protection: only signatures are. */
  checksum: z.string().optional(),
});

/** A state file as anyone may have written it. */
export type WrittenState = z.output<typeof stateSchema>;
export type State = WrittenState & {
  project: string;
  task_id: string;
  topic: string;
  language: 'en' | 'ko';
  created_at: string;
};
export type Phase = State['phases'][0];
export type Point = State['approval_points']['phase3_approval'];
export type PhaseNumber = 0 | 1 | 2 | 3;
export type GateNumber = 0 | 2 | 3;

export const PHASES = [0, 1, 2, 3] as const;
export const PHASE_NAMES = ['research', 'meeting', 'documents', 'approval'] as const;
export const GATES = [0, 2, 3] as const;
export const POINTS = { 0: 'phase0_review', 2: 'phase2_review', 3: 'phase3_approval' } as const;

/** The first phase that is not completed; 4 once all are. */
export function positionOf({ phases }: WrittenState): PhaseNumber | 4 {
  return PHASES.find((phase) => phases[phase].status !== 'completed') ?? 4;
}

export function pointOf(state: WrittenState, gate: GateNumber): Point {
  return state.approval_points[POINTS[gate]];
}

export function withPhase(state: State, phase: PhaseNumber, change: Partial<Phase>): State {
  return { ...state, phases: { ...state.phases, [phase]: { ...state.phases[phase], ...change } } };
}

export function withPoint(state: State, gate: GateNumber, change: Partial<Point>): State {
  return {
    ...state,
    approval_points: { ...state.approval_points, [POINTS[gate]]: { ...pointOf(state, gate), ...change } },
  };
}

export function newState(
  fields: Pick<State, 'project' | 'task_id' | 'topic' | 'language' | 'created_at' | 'idea' | 'providers'>,
): State {
  return stateSchema.parse({ ...fields, phases: {} }) as State;
}

function checksumOf(value: object): string {
  return digest(JSON.stringify({ ...value, checksum: undefined }), 16);
}

export function stateText(state: State): string {
  const { version, project, task_id, topic, status, attempt, current_phase, checksum, ...rest } = state;
  const value = { version, project, task_id, topic, current_phase: positionOf(state), status, attempt, ...rest };
  return toJson({ ...value, checksum: checksumOf(value) });
}

/** `sealed` is set when the text is, value for value, what kickoffd wrote. */
export function parseState(source: string, path: string): { written: WrittenState; sealed?: State } | Problem {
  const data = parseJson(source, path);
  if (isProblem(data)) return data;
  const checked = conform(data, stateSchema, path, 'invalid_state');
  if (isProblem(checked)) return checked;
  const written = checked.value;
  const complete = written.project && written.task_id && written.topic && written.language && written.created_at;
  return {
    written,
    sealed: complete && written.checksum === checksumOf(data.value as object) ? (written as State) : undefined,
  };
}
