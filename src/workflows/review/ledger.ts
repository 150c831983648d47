import * as z from 'zod';
import type { Edit } from '../../core/action.js';
import { toJson } from '../../core/data.js';
import { isName } from '../../core/names.js';
import { isProblem, type Problem } from '../../core/problem.js';
import { runSchema } from '../../core/run.js';
import type { ReviewView } from './settings.js';
import { parseFile } from './state.js';

/** What every clone must know so that none pays for a review that is not due. Both files are committed. */

/** The documents that were there when the daemon first could have reviewed them. Written once. */
export const BASELINE_FILE = 'memory/specs/review-baseline.json';
export const LEDGER_FILE = 'memory/specs/review-ledger.json';

const MOST_RECENT = 200;
const { version } = runSchema.shape;

const baselineSchema = z.object({ version, documents: z.string() });

const entrySchema = z.object({
  run: z.string().refine(isName),
  at: z.string(),
  topic: z.string(),
  project: z.string().optional(),
  file: z.string().optional(),
  /** The fingerprint of the open choice that was found in the file. */
  choice: z.string().optional(),
  unasked: z.boolean().optional(),
  reuses: z.string().optional(),
});

const ledgerSchema = z.looseObject({
  version,
  /** The latest reviews, newest first. */
  recent: z.array(entrySchema).default([]),
  /** Every open choice that a review was ever started for. */
  choices: z.array(z.string()).default([]),
});

export type Entry = z.output<typeof entrySchema>;
export type Ledger = z.output<typeof ledgerSchema>;

/** A blob ID as the baseline holds it. */
export function shortId(id: string): string {
  return id.slice(0, 12);
}

export function baselineText(ids: Iterable<string>): string {
  return toJson({ version: 1, documents: [...new Set(Array.from(ids, shortId))].sort().join(' ') });
}

/** A baseline may list tens of thousands of versions, and is consulted whenever a document changes. */
let lastBaseline: { id: string; documents: ReadonlySet<string> } | undefined;

/** Nothing if there is none yet. */
export async function readBaseline(view: ReviewView): Promise<ReadonlySet<string> | Problem | undefined> {
  const file = await view.read(BASELINE_FILE);
  if (!file || isProblem(file)) return file;
  if (lastBaseline?.id !== file.id) {
    const parsed = parseFile(file, baselineSchema);
    if (isProblem(parsed)) return { ...parsed, remedy: 'Restore it from git, or delete it to have a new one taken.' };
    lastBaseline = { id: file.id, documents: new Set(parsed.value.documents.split(/\s+/)) };
  }
  return lastBaseline.documents;
}

export async function readLedger(view: ReviewView): Promise<Ledger | Problem> {
  const file = await view.read(LEDGER_FILE);
  if (!file || isProblem(file)) return file ?? { version: 1, recent: [], choices: [] };
  const parsed = parseFile(file, ledgerSchema);
  return isProblem(parsed) ? { ...parsed, remedy: 'Restore it from git; no review starts until then.' } : parsed.value;
}

function ledgerText(ledger: Ledger): string {
  return toJson({ ...ledger, recent: ledger.recent.slice(0, MOST_RECENT), choices: [...new Set(ledger.choices)] });
}

export function enter(ledger: Ledger, entry: Entry): Edit {
  const choices = [...ledger.choices, ...(entry.choice ? [entry.choice] : [])];
  return {
    op: 'write',
    path: LEDGER_FILE,
    text: ledgerText({ ...ledger, recent: [entry, ...ledger.recent], choices }),
  };
}

/** One ledger of two that were added to apart from each other. Nothing if either is damaged. */
export function mergeLedgers(...texts: [string, string]): string | undefined {
  const [one, other] = texts.map((text) => parseFile({ path: LEDGER_FILE, text }, ledgerSchema));
  if (!one || !other || isProblem(one) || isProblem(other)) return undefined;
  const entries = new Map([...one.value.recent, ...other.value.recent].map((entry) => [entry.run + entry.at, entry]));
  const recent = [...entries.values()].sort((a, b) => b.at.localeCompare(a.at));
  return ledgerText({ ...one.value, ...other.value, recent, choices: [...one.value.choices, ...other.value.choices] });
}
