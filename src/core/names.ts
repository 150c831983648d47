import { hash } from 'node:crypto';
import { posix } from 'node:path';
import { closest, distance } from 'fastest-levenshtein';
import { type Problem, problem } from './problem.js';

const NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}._-]*$/u;
const MAX_NAME_BYTES = 160;

/** The form in which two names are compared: file systems differ in case and in Unicode composition. */
export function fold(name: string): string {
  return name.normalize('NFC').toLowerCase();
}

/** Whether a project name or task ID is safe as a file name and as a command's argument. */
export function isName(name: string): boolean {
  return NAME.test(name) && !name.endsWith('.') && !name.includes('..') && Buffer.byteLength(name) <= MAX_NAME_BYTES;
}

/** A kebab-case name that keeps its script. Empty when the text has no letter or digit. */
export function slug(text: string, length = 48): string {
  const words = fold(text.slice(0, 400)).match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu) ?? [];
  let result = [...(words.shift() ?? '')].slice(0, 36).join('');
  for (const word of words) {
    if (result.length + word.length >= length) break;
    result += `-${word}`;
  }
  return result;
}

/** A short, stable, hexadecimal fingerprint. */
export function digest(text: string, length = 12): string {
  return hash('sha256', text).slice(0, length);
}

/** A path as someone typed it, made relative to the root; refused if it leaves the repository or enters `.git`. */
export function repositoryPath(typed: string, source: string | null): string | Problem {
  const path = posix.normalize(typed.trim().replaceAll('\\', '/')).replace(/(.)\/$/, '$1');
  const leaves = /^(\/|~|[a-z]:|\.\.(\/|$))/i.test(path) || /(^|\/)\.git(\/|$)/i.test(path) || /\p{Cc}/u.test(path);
  if (!leaves) return path;
  return problem(
    'path_outside_repository',
    source,
    `The path ${JSON.stringify(typed.slice(0, 200))} is outside the repository's files.`,
    "Give a path relative to the repository's root, such as memory/research/notes.md.",
  );
}

/** What a file is named after: its name without a leading date or an ending, as a slug. */
export function subjectOf(fileName: string): string {
  return slug(
    fileName.replace(/^\d{4}[-_.]?\d\d[-_.]?\d\d[-_ ]+(?=.)|\.(md|markdown|txt)$|\/$/gi, ''),
    Number.POSITIVE_INFINITY,
  );
}

/** YYYY-MM-DD, by this machine's time zone. */
export function dateOf(time: Date): string {
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

/** The name that was probably meant, if one is near enough. */
export function nearest(typed: string, names: readonly string[]): string | undefined {
  if (names.length === 0 || typed.length > 200) return undefined;
  const lower = names.map((name) => name.toLowerCase());
  const best = closest(typed.toLowerCase(), lower);
  return distance(typed.toLowerCase(), best) <= Math.max(2, best.length / 2) ? names[lower.indexOf(best)] : undefined;
}
