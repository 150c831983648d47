import fs from 'node:fs';
import { join } from 'node:path';
import type { RunReport } from '../../src/core/report.js';
import type { ProposedRow } from '../../src/workflows/idea/grounding.js';
import { FIELDS, type Field } from '../../src/workflows/idea/ledger.js';
import { emptySandbox } from '../support/fixtures.js';
import type { Sandbox } from '../support/sandbox.js';

export const IDEA = 'Let customers export a year of invoices';
export const FIRST = '.autopus/brainstorms/BS-001.md';

export function proposedRow(field: string, changes: Partial<ProposedRow> = {}): ProposedRow {
  return {
    quote: '',
    source: 'inferred',
    decision: `Guess at ${field}.`,
    confidence: 6,
    if_wrong: `Cost of ${field}.`,
    blocks: `Choice of ${field}`,
    question: `What of ${field}?`,
    recommended: `Cautious ${field}.`,
    ...changes,
  };
}

export interface Script {
  readonly rows?: Partial<Record<Field, Partial<ProposedRow>>>;
  readonly framing?: object;
  /** The calls that fail, as "<provider> <role>". */
  readonly failing?: readonly string[];
}

/** A framer's answer. The goal is quoted from `IDEA`, and the constraints are unknown. */
function proposal({ rows, framing }: Script = {}): object {
  const usual: Script['rows'] = {
    goal: { source: 'user', quote: 'export a year of invoices', confidence: 9, decision: 'A year is exported.' },
    constraints: { source: 'none', decision: '' },
    done_evidence: { confidence: 2 },
  };
  const assumption = (text: string, impact: number): object => ({ text, impact, uncertainty: 5 });
  return {
    title: 'Invoice export',
    what: 'An export of invoices.',
    why: 'Accountants need it.',
    who: 'Customers',
    when: 'Before tax season',
    ledger: Object.fromEntries(
      FIELDS.map((field) => [field, proposedRow(field, { ...usual[field], ...rows?.[field] })]),
    ),
    assumptions: {
      value: assumption('They want it.', 7),
      usability: assumption('They find it.', 1),
      feasibility: assumption('It is fast enough.', 9),
      viability: assumption('It is cheap.', 3),
    },
    files: [],
    nature: 'improvement',
    tree: {
      outcome: 'Fewer tickets',
      opportunity: 'Copying by hand',
      solutions: [{ solution: 'CSV', experiment: 'Ask five' }],
    },
    flow: [
      { step: 'Pick a year', otherwise: '' },
      { step: 'Any invoices?', otherwise: 'Say so' },
    ],
    wireframe: [],
    ...framing,
  };
}

export function direct(box: Sandbox, script: Script = {}): void {
  const text = JSON.stringify({ framing: proposal(script), failing: script.failing ?? [] });
  fs.writeFileSync(join(box.base, 'script.json'), text);
}

/** Scripted providers, and kickoffs that wait for a person at once. */
export function configOf(box: Sandbox, names = ['alpha', 'beta']): object {
  const command = ['node', join(import.meta.dirname, 'speaker.mjs'), box.base];
  return {
    providers: Object.fromEntries(names.map((name) => [name, { kind: 'command', command: [...command, name] }])),
    kickoff: { phases: { research: 'manual', meeting: 'manual', documents: 'manual' } },
  };
}

export async function ideaBox(script?: Script, config: object = {}, names?: string[]): Promise<Sandbox> {
  const box = emptySandbox();
  direct(box, script);
  return box.init({ ...configOf(box, names), ...config });
}

export async function onlyRun(box: Sandbox): Promise<RunReport> {
  return (await box.status()).runs[0] as RunReport;
}

export function sectionOf(text: string, heading: string): string {
  return text.split(/^## /m).find((part) => part.startsWith(heading)) ?? '';
}
