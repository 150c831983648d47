import { oneLine } from '../../core/escape.js';
import type { IdeaView } from './settings.js';

/** The most characters of a cell, in a BS file and in its hand-off alike. */
export const CELL_LENGTH = 2000;

const HOME_PATH =
  /(?<![A-Za-z0-9_./~-])(?:file:\/\/)?(?:(?:\/(?:var|usr|export|mnt\/[a-z]))?\/(?:home|Users)\/[\p{L}\p{N}._-]+|\/root(?![\w-]))|\b[A-Za-z]:(?:\\{1,2}|\/)[Uu]sers(?:\\{1,2}|\/)(?:[^\\/\n|]{1,40}(?=[\\/])|[\p{L}\p{N}._-]+)/gu;
/** What the secret scanner, which sees every file that is written, does not know by its shape: a labelled value. */
const LABELLED_SECRET =
  /((?:password|passwd|secret|token|api[_-]?key|access[_-]?key|비밀번호)["']? ?[:=] ?["']?|\bBearer )(?=[^\s"'|]{0,200}\d)[!#-&(-{}~]{6,}/gi;

/** This user's home folder, which may be in a place that no pattern knows. */
export function homeOf(view: IdeaView): string {
  return view.variable('HOME') ?? view.variable('USERPROFILE') ?? '';
}

export function redacted(text: string, home = ''): string {
  const own = /^.+[\\/]./.test(home) ? text.replaceAll(home, '~') : text;
  return own.replace(HOME_PATH, '~').replace(LABELLED_SECRET, '$1[REDACTED]');
}

/** Plain JSON with every text in it redacted. This comes before escaping, which would hide a path from the patterns. */
export function allRedacted<Value>(value: Value, home = ''): Value {
  return JSON.parse(JSON.stringify(value), (_, part: unknown) =>
    typeof part === 'string' ? redacted(part, home) : part,
  );
}

/** One redacted line. It is cut between words, since half a secret is no longer recognised as one. */
export function gist(text: string, length: number): string {
  const line = oneLine(redacted(text.slice(0, length * 8)));
  return line.length <= length ? line : oneLine(line, length).replace(/ \S*…$/, ' …');
}
