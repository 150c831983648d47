import { cell, fenced, inline, quoted } from '../../core/escape.js';
import { dateOf } from '../../core/names.js';
import { runPaths } from '../../core/paths.js';
import type { Templates } from '../../core/templates.js';
import type { Receipt } from '../../debate/receipt.js';
import { renderCaveats } from '../../debate/render.js';
import { wordsOf } from '../../debate/words.js';
import { directionOf, findingsOf } from './findings.js';
import type { Field, Row } from './ledger.js';
import { bar } from './progress.js';
import { allRedacted, CELL_LENGTH, gist } from './redaction.js';
import type { Fallback, Framed, Framing } from './state.js';
import { flowchart, flowText, treeText, wireframeText } from './visual.js';

export interface Brainstorm {
  /** Its ID, such as BS-007. */
  readonly brainstorm: string;
  readonly run: string;
  readonly state: Framed;
  readonly receipt: Receipt;
  readonly fallback?: Fallback;
  readonly modules: readonly string[];
  readonly now: Date;
  readonly home: string;
}

const HANDOFFS: Record<Field, string> = {
  goal: 'requirement seed',
  scope_boundary: 'explicit non-goal',
  constraints: 'risk or constraint seed',
  done_evidence: 'acceptance seed',
  brownfield_impact: 'reviewer focus',
};
/** The rows that a wireframe speaks of. */
const PICTURED: readonly Field[] = ['goal', 'done_evidence'];

function ledgerView({ ledger, wireframe }: Framing): object[] {
  return ledger.map(({ field, status, source, confidence, decision, if_wrong }) => ({
    field,
    status,
    source,
    confidence,
    decision: cell(gist(decision, CELL_LENGTH)),
    if_wrong: cell(gist(if_wrong, CELL_LENGTH)),
    handoff: HANDOFFS[field] + (wireframe && PICTURED.includes(field) ? `; wireframe intent: ${wireframe.intent}` : ''),
  }));
}

/** The Outcome Lock is made of the ledger by code, so no model can promote a guess into a requirement. */
function lockView(ledger: readonly Row[]): object {
  const said = ({ decision }: Row): string => inline(gist(decision, CELL_LENGTH));
  const one = (field: Field): string[] =>
    ledger.flatMap((row) =>
      row.field === field ? said(row) + (row.status === 'answered' ? '' : ` (${row.status})`) : [],
    );
  const all = (status: Row['status'], ...but: Field[]): string[] =>
    ledger.flatMap((row) => (row.status === status && !but.includes(row.field) ? `${row.field}: ${said(row)}` : []));
  return {
    outcome: one('goal')[0],
    mandatory: all('answered', 'scope_boundary', 'done_evidence', 'brownfield_impact'),
    accepted: all('assumed'),
    postponed: all('deferred'),
    non_goals: one('scope_boundary')[0],
    completion: one('done_evidence')[0],
  };
}

function visualView({ framing, language }: Framed, receipt: Receipt, templates: Templates): object {
  const { title, ledger, flow, wireframe } = framing;
  const word = wordsOf(templates, 'idea/words', language);
  const decided = (field: Field): string => ledger.find((row) => row.field === field)?.decision ?? '';
  const chain = [
    title,
    `${word('outcome')} — ${decided('goal')}`,
    `${word('direction')} — ${directionOf(receipt)}`,
    `${word('evidence')} — ${decided('done_evidence')}`,
  ];
  return {
    overview: fenced(flowchart(chain.map((step) => ({ step, otherwise: '' }))), 'mermaid'),
    flow: flow.length > 0 && fenced(flowchart(flow), 'mermaid'),
    sketch: fenced(wireframe ? wireframeText(wireframe, templates, language) : flowText(flow)),
    wireframe: wireframe && { intent: wireframe.intent, remark: inline(gist(wireframe.remark ?? '', CELL_LENGTH)) },
  };
}

/** The BS file. */
export function renderBrainstorm({ now, home, ...raw }: Brainstorm, templates: Templates): string {
  const { brainstorm, run, state, receipt, fallback, modules } = allRedacted(raw, home);
  const { framing, language, asked } = state;
  const unresolved = framing.ledger.filter(({ status }) => status !== 'answered');
  return templates.render('idea/brainstorm', language, {
    brainstorm,
    run,
    date: dateOf(now),
    ...Object.fromEntries((['title', 'what', 'why', 'who', 'when'] as const).map((key) => [key, inline(framing[key])])),
    request: quoted(state.topic.length > 4000 ? gist(state.topic, 4000) : state.topic),
    strategy: receipt.effective_strategy,
    providers: inline(receipt.usable_providers.join(', ')),
    modules: inline(modules.join(', ')),
    fallback: fallback && {
      requested: state.strategy,
      cause: inline(fallback.cause.message),
      auto: fallback.consent === 'auto',
    },
    caveats: renderCaveats(receipt, templates),
    assumptions: framing.assumptions.map((one) => ({
      ...one,
      text: cell(one.text),
      risk: one.impact * one.uncertainty,
    })),
    tree: framing.tree && fenced(treeText(framing.tree)),
    ledger: ledgerView(framing),
    cited: framing.ledger.flatMap(({ field, path }) => (path ? { field, path: inline(path) } : [])),
    transport: asked.length === 0 ? 'none' : state.terminal ? 'question' : 'plain_text',
    count: asked.length,
    unresolved: unresolved.map(({ field }) => field).join(', '),
    ...lockView(framing.ledger),
    ...visualView(state, receipt, templates),
    ...findingsOf(receipt, framing, wordsOf(templates, 'debate/words', language)),
    transcript: runPaths.transcript(run),
    bar: bar('idea'),
  });
}
