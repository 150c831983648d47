import { posix } from 'node:path';
import { repositoryPath } from '../../core/names.js';
import { baseName, folderOf } from '../../core/paths.js';
import { isProblem } from '../../core/problem.js';
import type { MeetingRecord } from './meeting-record.js';

/** What citations are resolved against. */
export interface Sources {
  readonly meeting?: MeetingRecord;
  exists(path: string): boolean;
}

export interface Citation {
  /** As written. */
  readonly text: string;
  readonly resolves: boolean;
}

const URL = /\bhttps?:\/\/[^\s<>()[\]]+/gi;
const MEETING = /(?:\bmeeting(?: agreements?)?|(?:미팅|회의)(?: ?합의)?(?: ?사항)?) ?#(\d+)/gi;
const WORD = /`([^`\n]{1,300})`|[\p{L}\p{M}\p{N}_.@%+/\\:#~-]+/gu;
const LOCATION = /^(.+?)(?::L?\d+(?:[-:]L?\d+)?|#(.*))?$/u;
const PARTICLE = /(?<=[A-Za-z0-9])\p{Script=Hangul}{1,4}$/u;

function isAgreement(number: string, { meeting }: Sources): boolean {
  return meeting?.agreements.some((agreement) => agreement.number === Number(number)) ?? false;
}

function pathCitation(word: string, inCode: boolean, from: string, sources: Sources): Citation | undefined {
  const text = word
    .replace(/\\(?=[_#])/g, '')
    .replace(/[.:]{1,3}$/, '')
    .replace(PARTICLE, '');
  const [, written = '', anchor] = LOCATION.exec(text) ?? [];
  const hasEnding = /\.[A-Za-z][A-Za-z0-9]{0,9}$/.test(written);
  const hasFolder = /[^./\\][/\\]/.test(written);
  // A bare word is a citation only where it is marked as one: "test" in prose does not cite the test folder.
  if (!hasEnding && !hasFolder && !((inCode || written !== text) && /^[A-Z]/.test(written))) return undefined;
  const typed = written.replaceAll('\\', '/').replaceAll('%20', ' ');
  const path = [typed.replace(/^\//, ''), posix.join(folderOf(from), typed)]
    .map((candidate) => repositoryPath(candidate, from))
    .find((candidate) => !isProblem(candidate) && candidate !== from && sources.exists(candidate));
  if (path === undefined)
    return hasEnding && (hasFolder || written !== text || /\.md$/i.test(written))
      ? { text, resolves: false }
      : undefined;
  const citesAgreement =
    anchor && /^\d+$/.test(anchor) && baseName(path as string) === baseName(sources.meeting?.path ?? '');
  return { text, resolves: citesAgreement ? isAgreement(anchor, sources) : true };
}

/** The sources that a passage of the file `from` cites: URLs, `meeting #n`, and paths with an optional `:line` or `#n`. */
export function citationsIn(passage: string, from: string, sources: Sources): Citation[] {
  const citations: Citation[] = [];
  const rest = passage
    .replace(URL, (text) => {
      citations.push({ text, resolves: true });
      return ' ';
    })
    .replace(MEETING, (text, number: string) => {
      citations.push({ text, resolves: isAgreement(number, sources) });
      return ' ';
    });
  for (const [word, code] of rest.matchAll(WORD)) {
    const citation = word.length <= 302 ? pathCitation(code ?? word, code !== undefined, from, sources) : undefined;
    if (citation) citations.push(citation);
  }
  return citations;
}
