import { type Block, blocksUnder, outline, plain } from '../../core/markdown.js';
import { type Problem, problem } from '../../core/problem.js';
import type { Paper } from './assignment.js';

export interface MeetingRecord {
  readonly path: string;
  /** `meeting #n` cites the one with that number. */
  readonly agreements: readonly { readonly number: number; readonly text: string }[];
  readonly openItems: readonly string[];
}

const UNSETTLED = /\b(open|unresolved|pending|outstanding|deferred)\b|미해결|미결|미합의|보류/i;
const AGREEMENTS = [/최종\s*합의|final\s+agreements?/i, /합의|\bagree(ments?|d)\b/i, /결정|\bdecisions?\b/i].map(
  ({ source }) => new RegExp(`^(?!.*(?:${UNSETTLED.source})).*(?:${source})`, 'i'),
);
export const OPEN_ITEMS = /\b(open|unresolved|outstanding)\s+(items?|questions?|issues?|points?)|미해결|미결/i;
export const TODO = /\[\s*TODO\b[^\]\n]{0,200}\]/i;

/** The items of a list or the rows of a table, without the ones that are still blank. */
export function entriesOf(blocks: readonly Block[] = []): Block[] {
  return blocks.filter(({ kind, text }) => kind !== 'paragraph' && /[\p{L}\p{N}]/u.test(text.replace(TODO, '')));
}

export function readMeeting({ path, text }: Paper): MeetingRecord | Problem {
  const sections = outline(text);
  const found = AGREEMENTS.map((pattern) => blocksUnder(sections, pattern));
  const entries = entriesOf(found.find((blocks) => entriesOf(blocks).length > 0));
  if (entries.length === 0) {
    return problem(
      'no_agreements',
      path,
      found.some(Boolean) ? 'Its section of agreements has no list or table yet.' : 'It has no section of agreements.',
      'List what was agreed under a heading such as "Final agreements" or "최종 합의 사항".',
    );
  }
  // The numbers that the record shows count, unless several lists repeat them.
  const shown = entries.map(({ number, cells }) => number ?? Number(cells?.[0]?.replace('#', '') || Number.NaN));
  const distinct = shown.every(Number.isInteger) && new Set(shown).size === shown.length;
  return {
    path,
    agreements: entries.map((entry, index) => ({
      number: (distinct ? shown[index] : undefined) ?? index + 1,
      text: plain(entry.text),
    })),
    openItems: entriesOf(blocksUnder(sections, OPEN_ITEMS)).map((entry) => plain(entry.text)),
  };
}
