import * as z from 'zod';

/** The rows of the Clarification Ledger, in their order. */
export const FIELDS = ['goal', 'scope_boundary', 'constraints', 'done_evidence', 'brownfield_impact'] as const;
export type Field = (typeof FIELDS)[number];

export const SOURCES = ['user', 'project-doc', 'code', 'inferred', 'none'] as const;

const WEIGHTS: Record<Field, number> = {
  goal: 8,
  scope_boundary: 8,
  constraints: 5,
  done_evidence: 9,
  brownfield_impact: 6,
};

/** The least confidence of an answered row. Nothing reaches it without evidence. */
export const SURE = 7;
/** From this expected gain on, a row is a critical ambiguity: next to nothing is known of something that weighs much. */
const CRITICAL_GAIN = 6;

export const rowSchema = z.looseObject({
  field: z.enum(FIELDS),
  status: z.enum(['answered', 'assumed', 'deferred']),
  source: z.enum(SOURCES),
  /** The file that shows it. */
  path: z.string().optional(),
  confidence: z.int().min(1).max(10),
  /** For a deferred row, what is still to be decided. */
  decision: z.string(),
  if_wrong: z.string(),
  blocks: z.string(),
  question: z.string(),
  recommended: z.string(),
});

export type Row = z.output<typeof rowSchema>;

export function expectedGain({ field, confidence }: Pick<Row, 'field' | 'confidence'>): number {
  return (WEIGHTS[field] * (10 - confidence)) / 10;
}

export interface Allowance {
  readonly auto: boolean;
  readonly deep_clarify: boolean;
}

/** The row to ask about after those that were asked, if another question is allowed. Ties go by the ledger's order. */
export function nextToAsk(rows: readonly Row[], asked: readonly string[], allowance: Allowance): Row | undefined {
  const [row] = rows
    .filter(({ field, status }) => status !== 'answered' && !asked.includes(field))
    .sort((a, b) => expectedGain(b) - expectedGain(a));
  if (!row || allowance.auto) return undefined;
  const most = allowance.deep_clarify ? 3 : expectedGain(row) >= CRITICAL_GAIN ? 2 : 1;
  return asked.length < most ? row : undefined;
}

export function answered(row: Row, decision: string): Row {
  return { ...row, status: 'answered', source: 'user', path: undefined, confidence: 10, decision };
}

export function deferred(row: Row): Row {
  return { ...row, status: 'deferred', source: 'none', path: undefined, confidence: 1, decision: row.question };
}

/** A row whose question nobody answered: the recommended answer fills a blank. */
export function assumed(row: Row): Row {
  return row.status === 'deferred' && row.recommended
    ? { ...row, status: 'assumed', source: 'inferred', decision: row.recommended }
    : row;
}
