import { splitFrontMatter } from '../../../core/front-matter.js';
import { outline, plain, type Section } from '../../../core/markdown.js';
import { isProblem } from '../../../core/problem.js';
import { type Role, roleOf, STATUS_KEY, type Status, statusOf } from './settlement.js';

export interface Passage {
  /** 1-based, counted from the top of the file. */
  readonly line: number;
  readonly text: string;
}

/** A section, linked to the one that holds it. The root stands for the whole document. */
export interface Part {
  readonly heading: Passage;
  readonly level: number;
  readonly parent?: Part;
  /** The first heading, when it is of level 1. */
  readonly isTitle?: boolean;
  /** What its own heading says. */
  readonly role?: Role;
  /** Its own role, else the nearest one above it. */
  readonly scope?: Role;
  status?: { readonly value: Status; readonly passage: Passage };
  /** The first line of each top-level item, and the first cell of each row. */
  readonly entries: Passage[];
  /** The name of its first table's first column. */
  column?: string;
  /** What its first table sets side by side: the columns if the rows are criteria, else the rows. */
  compared?: Passage[];
}

export interface Sentence extends Passage {
  readonly part: Part;
  readonly isHeading: boolean;
  /** How much prose comes before it, in characters. */
  readonly offset: number;
}

export interface Document {
  readonly fields: ReadonlyMap<string, Passage>;
  readonly title?: Passage;
  readonly root: Part;
  readonly parts: readonly Part[];
  readonly sentences: readonly Sentence[];
  /** Characters of prose. */
  readonly size: number;
}

/** Up to this much prose, a document is a note about one thing. */
export const NOTE_SIZE = 1200;
/** The YAML and Markdown parsers are slower than linear on some input, so neither sees more than this at once. */
const PIECE = 32 * 1024;
/** Reading stops after this many sentences and table cells, a heading counting as several: 8 MiB of prose has fewer. */
const MOST_UNITS = 200_000;
const UNITS_OF_A_HEADING = 8;
/** Or after this many lines and marks of lists, quotes and tables, which are what the Markdown parser's time goes by. */
const MOST_MARKS = 400_000;
const LONGEST_SENTENCE = 500;
/** After closing punctuation, or at a line break that is not a wrapped sentence. */
const SENTENCE_END =
  /(?<=[.!?。？]\*{0,2})(?<!\b(?:vs|e\.g|i\.e)\.|^\*{0,2}[A-Z\d]\.)[ \n]|(?<!,|\b(?:or|and|the|to|of|between|vs|use|with))\n(?![a-z]+\b(?!:))/;

const CRITERIA = /^(?:$|criteri|feature|aspect|dimension|factor|metric|항목|기준|구분|관점|특징)/i;

function countLines(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

/** The words alone: no emphasis, tags or link targets. */
function wording(text: string): string {
  return plain(
    text
      .slice(0, LONGEST_SENTENCE)
      .replace(/!?\[([^[\]]*)\]\([^()]*\)/g, '$1')
      .replace(/<\/?[a-z][^<>]*>|https?:\/\/\S+/g, ' ')
      .replaceAll('’', "'")
      .replace(/\s+/g, ' '),
  );
}

/** What closes the code block or comment that a piece leaves open, as the line that opens it again. */
function leftOpen(piece: string): string {
  let open = '';
  for (const [, mark = '', rest = ''] of piece.matchAll(/^ {0,3}(`{3,}|~{3,}|<!--|(?=.*-->))(.*)/gm)) {
    if (open === '<!--') open = rest.includes('-->') ? '' : open;
    else if (open) open = mark.startsWith(open) && !rest.trim() ? '' : open;
    else if (!rest.includes(mark === '<!--' ? '-->' : '`')) open = mark.slice(0, 80);
  }
  return open;
}

/** A line of its own that only says "Options" or "Open questions:" is a heading, whether or not it is marked as one. */
function withHeadings(piece: string): string {
  return piece.replace(/(?<=^|\n\n)\p{L}[\p{L} ]{1,24}:?(?=\n\n?(?:[-*]|1[.)]) )/gu, (line) =>
    roleOf(line) && line.split(' ').length <= 3 ? `###### ${line}` : line,
  );
}

/** Each section with the number of lines to add to its own. A piece's untitled first section continues the last. */
function* sectionsOf(body: string, linesAbove: number): Generator<[Section, number]> {
  let open = '';
  let lines = linesAbove;
  for (let start = 0, marks = 0; start < body.length && marks < MOST_MARKS; ) {
    let piece = body.slice(start, start + PIECE);
    if (start + PIECE < body.length) {
      const cut = [piece.lastIndexOf('\n\n'), piece.lastIndexOf('\n')].find((at) => at > PIECE / 2);
      if (cut) piece = piece.slice(0, cut + 1);
    }
    // A name in a code span is part of its sentence ("`pg` or `mysql2`?"); longer spans stay code.
    const source = `${open}\n${withHeadings(piece).replace(/(?<!`)`([\w@][\w@./-]{0,80})`(?!`)/g, '$1')}`;
    for (const section of outline(source)) yield [section, lines - 1];
    open = leftOpen(source);
    lines += countLines(piece);
    marks += piece.match(/[\n|>]|[-*+] |\d[.)] /g)?.length ?? 0;
    start += piece.length;
  }
}

/** Front matter that cannot be parsed stays in the body, where a status line is still found. */
function readFields(text: string): { fields: Map<string, Passage>; bodyStart: number } {
  const head = text.slice(0, PIECE);
  const split = splitFrontMatter(head, '');
  const fields = new Map<string, Passage>();
  if (isProblem(split) || !split.data) return { fields, bodyStart: 0 };
  for (const [key, value] of Object.entries(split.data.value as object)) {
    if (typeof value !== 'string') continue;
    fields.set(key.toLowerCase(), { line: split.data.lineOf?.([key]) ?? 1, text: wording(value) });
  }
  return { fields, bodyStart: head.length - split.body.length };
}

/** The value of "Status: x", also among other fields on one line, or of a table's row "Status | x". */
function statusField(text: string): string | undefined {
  if (!/stat|상태/i.test(text)) return undefined;
  for (const field of text.split(/ [·•] | \| (?=[^|:]{1,20}:)/)) {
    const at = field.search(/[:：|]/);
    if (
      at > 0 &&
      STATUS_KEY.test(
        field
          .slice(0, at)
          .replace(/^[^\p{L}]+/u, '')
          .trim(),
      )
    )
      return field.slice(at + 1).replace(/^ ?\|/, '');
  }
  return undefined;
}

export function readDocument(source: string): Document {
  const text = source
    .replace(/^\ufeff/, '')
    .replace(/\r\n?/g, '\n')
    .replaceAll('\u00a0', ' ')
    .normalize('NFC');
  const { fields, bodyStart } = readFields(text);
  const root: Part = { heading: { line: 1, text: '' }, level: 0, entries: [] };
  const parts = [root];
  const sentences: Sentence[] = [];
  let part = root;
  let size = 0;
  let entries = 0;

  const noteStatus = (field: string | undefined, passage: Passage): void => {
    const value = field && statusOf(field);
    if (!value) return;
    const holder = part.role === 'status' || part.level === 7 ? (part.parent ?? root) : part;
    const owner = holder === parts[1] && (holder.level === 1 || !holder.role) && holder.level < 3 ? root : holder;
    if (owner === root && root.status && holder !== root) holder.status ??= { value, passage };
    else owner.status ??= { value, passage };
  };
  for (const [key, field] of fields) {
    if (STATUS_KEY.test(key)) noteStatus(field.text, { ...field, text: `${key}: ${field.text}` });
  }

  for (const [section, shift] of sectionsOf(text.slice(bodyStart), countLines(text.slice(0, bodyStart)))) {
    if (sentences.length + entries + parts.length * UNITS_OF_A_HEADING > MOST_UNITS) break;
    if (section.level > 0) {
      const heading = { line: section.line + shift, text: wording(section.title) };
      let parent = part;
      while (parent.parent && parent.level >= section.level) parent = parent.parent;
      const field = statusField(heading.text);
      const role = field ? 'status' : roleOf(heading.text);
      // A title such as "Design decisions" or "Storage options" names the subject; it does not rule what follows.
      const inherited = parent.isTitle && parent.scope !== 'open' ? undefined : parent.scope;
      const isTitle = section.level === 1 && parts.length === 1;
      const own = isTitle && role !== 'open' && role !== 'status' && role !== 'options' ? undefined : role;
      part = { heading, level: section.level, parent, isTitle, role: own, scope: own ?? inherited, entries: [] };
      parts.push(part);
      noteStatus(field, heading);
      sentences.push({ ...heading, part, isHeading: true, offset: size });
    }
    for (const { kind, text, cells, columns, line } of section.blocks) {
      if (kind === 'paragraph') continue;
      entries += cells?.length ?? 1;
      part.entries.push({ line: line + shift, text: wording(cells?.[0] ?? text.split('\n', 1)[0] ?? '') });
      if (kind !== 'row') continue;
      part.column ??= wording(columns?.[0] ?? '');
      part.compared ??= CRITERIA.test(part.column)
        ? columns?.slice(1).map((name) => ({ line: line + shift - 2, text: wording(name) }))
        : part.entries;
      // A table of one row under the title has the document's fields as its columns.
      const isCard = parts.length <= 2 && section.blocks.length === 1;
      const column = isCard ? cells?.[columns?.findIndex((name) => STATUS_KEY.test(wording(name))) ?? -1] : undefined;
      noteStatus(statusField(wording(text)) ?? column, { line: line + shift, text: wording(text) });
    }
    for (const prose of section.prose.slice(section.level > 0 ? 1 : 0)) {
      let line = prose.line + shift;
      let at = 0;
      for (const raw of prose.text.split(SENTENCE_END)) {
        const sentence = { line, text: raw.length > 1 ? wording(raw) : '', part, isHeading: false, offset: size };
        at += raw.length + 1;
        line += countLines(raw) + (prose.text[at - 1] === '\n' ? 1 : 0);
        if (!sentence.text) continue;
        const field = statusField(sentence.text) ?? (part.role === 'status' ? sentence.text : undefined);
        noteStatus(field, { line: sentence.line, text: sentence.text });
        sentences.push(sentence);
        size += raw.length;
      }
    }
  }
  const first = parts[1];
  const isTitle = first && first.role !== 'status' && (first.level === 1 || (sentences[0]?.isHeading && !first.role));
  return { fields, title: isTitle ? first.heading : fields.get('title'), root, parts, sentences, size };
}

/** The status that governs a part: its own, else the nearest above it. */
export function statusFor(part: Part): Part['status'] {
  return part.status ?? (part.parent && statusFor(part.parent));
}
