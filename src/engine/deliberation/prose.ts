import { oneLine } from '../../core/escape.js';
import type { Answer } from '../../debate/answer.js';

const PARTS = {
  position: 'position|입장',
  reasons: 'reasons?|rationale|근거',
  risks: 'risks?|리스크',
  alternatives: 'alternatives?|대안(?: ?평가)?',
  common_ground: 'common ground|합의 ?가능(?: ?포인트)?',
} as const;
type Part = keyof typeof PARTS;

const NAMES = Object.entries(PARTS).map(([part, words]) => `(?<${part}>${words})`);
/** `**Position:** …`, `**Position**: …`, `Position: …`, or the word alone on its line, as in a heading. */
const LABEL = new RegExp(`^(?:#{1,6} |[-*] )?(?:\\*\\*)?(?:${NAMES.join('|')})(?:\\*\\*)?(?: ?:(?:\\*\\*)?|$)`, 'i');
const ITEM = /^(?:[-*+•]|\d{1,2}[.)]) +/;
const CLAIM_LENGTH = 400;

function partsOf(text: string): Record<Part, string[]> {
  const parts: Record<Part, string[]> = { position: [], reasons: [], risks: [], alternatives: [], common_ground: [] };
  let part: Part = 'position';
  for (const line of text.split(/\r\n?|\n/).map((one) => one.trim())) {
    const label = LABEL.exec(line);
    part = (Object.keys(PARTS) as Part[]).find((name) => label?.groups?.[name]) ?? part;
    parts[part].push(line.slice(label?.[0].length ?? 0).trim());
  }
  return parts;
}

/** A list's items, or paragraphs where there is no list. */
function itemsOf(lines: readonly string[]): string[] {
  const items: string[][] = [[]];
  for (const line of lines) {
    if (line === '' || ITEM.test(line)) items.push([]);
    items.at(-1)?.push(line.replace(ITEM, ''));
  }
  return items.map((item) => item.join(' ').trim()).filter(Boolean);
}

/** The JSON in an answer given by hand, without its fence, if that is what it is meant as. */
export function jsonOf(content: string): string | undefined {
  const text = content.trim();
  const bare = text.startsWith('```') && text.endsWith('```') ? text.slice(3, -3).replace(/^json/i, '').trim() : text;
  return bare.startsWith('{') ? bare : undefined;
}

/**
 * Prose as a debater's answer, by its five labels in English or Korean. A part that is not there stays empty, for the
 * schema to refuse. The opening position is the speaker's proposal.
 */
export function answerOf(prose: string, isVoting: boolean): Answer {
  const parts = partsOf(prose.normalize('NFC'));
  const text = (part: Part): string => parts[part].join('\n').trim();
  return {
    ...(isVoting && { objections: [], duplicates: [], changed_because: '' }),
    position: text('position'),
    reasons: itemsOf(parts.reasons),
    claims: isVoting ? [] : [{ text: oneLine(text('position'), CLAIM_LENGTH), evidence: '' }],
    risks: itemsOf(parts.risks).map((risk) => ({ text: risk, severity: 'medium' })),
    alternatives: text('alternatives'),
    common_ground: text('common_ground'),
  };
}
