import { oneLine } from '../../core/escape.js';
import { fold } from '../../core/names.js';
import type { Excerpt } from '../../core/workflow.js';
import { answered, deferred, type Field, type Row, SURE } from './ledger.js';

/** A row as a model proposes it. Its source and confidence are claims until the quotation is found. */
export type ProposedRow = Pick<
  Row,
  'decision' | 'source' | 'confidence' | 'if_wrong' | 'blocks' | 'question' | 'recommended'
> & { readonly quote: string };

export interface Grounds {
  readonly request: string;
  readonly excerpts: readonly Excerpt[];
  /** Looks up the stock sentences for what a model left blank. */
  word(key: string): string;
}

const LABELS: Record<Field, string> = {
  goal: 'goal|목표',
  scope_boundary: 'scope[_ ]boundary|non[- ]?goals?|out of scope|비목표|제외 ?범위|범위 ?제외',
  constraints: 'constraints?|제약(?: ?조건| ?사항)?',
  done_evidence: 'done[_ ]evidence|done when|acceptance(?: criteria)?|완료 ?(?:기준|조건|증거)',
  brownfield_impact: 'brownfield[_ ]impact|affects|영향 ?범위',
};
const DOCUMENT = /\.(md|markdown|mdx|rst|txt|adoc)$|(^|\/)readme$/i;
/** Anything shorter is found in any text. */
const LEAST_QUOTE_BYTES = 10;

/** What a line of the request such as "Done when: …" says of a row. */
function stated(field: Field, request: string): string | undefined {
  const line = new RegExp(`^[ \\t*_+-]{0,8}(?:${LABELS[field]})[* ]{0,3}[:：][* \\t]{0,8}(\\S.*)$`, 'im');
  return line.exec(request.replaceAll('\u00a0', ' '))?.[1];
}

function wording(text: string): string {
  return fold(text)
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim();
}

/** Where a quotation really stands, whatever the model says of it. */
function originOf(quote: string, { request, excerpts }: Grounds): Pick<Row, 'source' | 'path'> | undefined {
  const words = wording(quote);
  if (Buffer.byteLength(words) < LEAST_QUOTE_BYTES) return undefined;
  if (wording(request).includes(words)) return { source: 'user' };
  const path = excerpts.find(({ text }) => wording(text).includes(words))?.path;
  return path === undefined ? undefined : { source: DOCUMENT.test(path) ? 'project-doc' : 'code', path };
}

/** Holds a proposed row to the ledger's rules: no confidence of 7 or more without evidence, and always an "if wrong". */
export function ground(field: Field, proposed: ProposedRow, grounds: Grounds): Row {
  const given = (key: 'if_wrong' | 'blocks' | 'question'): string =>
    oneLine(proposed[key]) || grounds.word(`${field}_${key}`);
  const decision = oneLine(proposed.decision);
  const guess: Row = {
    field,
    status: 'assumed',
    source: 'inferred',
    confidence: Math.min(proposed.confidence, SURE - 1),
    decision,
    if_wrong: given('if_wrong'),
    blocks: given('blocks'),
    question: given('question'),
    recommended: oneLine(proposed.recommended) || (proposed.source === 'none' ? '' : decision),
  };
  const own = stated(field, grounds.request);
  if (own) return answered(guess, oneLine(own, 20_000));
  if (decision === '' || proposed.source === 'none') return deferred(guess);
  const origin = proposed.source === 'inferred' ? undefined : originOf(proposed.quote, grounds);
  if (!origin) return guess;
  const { confidence } = proposed;
  return { ...guess, ...origin, confidence, status: confidence >= SURE ? 'answered' : 'assumed' };
}
