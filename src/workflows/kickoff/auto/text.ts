import { inline, oneLine } from '../../../core/escape.js';
import { citationsIn, type Sources } from '../citations.js';

export type Word = (key: string) => string;

/** A model's words as one line of Markdown that cannot be a heading, an item, a comment or a [TODO]. */
export function say(text: string): string {
  let line = oneLine(text).replaceAll('<!--', '<! --');
  if (/todo/i.test(line)) line = line.replaceAll('[', '(').replaceAll(']', ')');
  // A lone backtick would open a code span over whatever follows it.
  if (line.split('`').length % 2 === 0 || line.includes('``')) line = line.replaceAll('`', "'");
  return inline(line) || '—';
}

export function hasWords(text: string): boolean {
  return /[\p{L}\p{N}]/u.test(text);
}

/** A mark for the end of a passage that cites what is not there; empty for any other. */
export function unsupported(passage: string, from: string, sources: Sources, word: Word): string {
  const missing = new Set(
    citationsIn(oneLine(passage), from, sources).flatMap(({ text, resolves }) => (resolves ? [] : text)),
  );
  return missing.size === 0 ? '' : ` **(${word('unsupported')}: ${say([...missing].join(', '))})**`;
}

/** `say`, with the mark. */
export function checkedSayer(from: string, sources: Sources, word: Word): (text: string) => string {
  return (text) => say(text) + unsupported(text, from, sources, word);
}
