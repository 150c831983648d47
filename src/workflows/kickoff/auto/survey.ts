import { withFrontMatter } from '../../../core/front-matter.js';
import { fold } from '../../../core/names.js';
import { citationsIn, type Sources } from '../citations.js';
import { TODO } from '../meeting-record.js';
import type { Commission } from './commission.js';
import { LIST_MARKER, Page, type Passage } from './page.js';
import { type PartName, partsOf } from './parts.js';
import { hasWords, say } from './text.js';

/** A passage that the model may change, by its ID. */
export interface Entry extends Passage {
  readonly id: string;
  readonly part: PartName | undefined;
  /** A decision that cites nothing that exists. */
  readonly uncited: boolean;
}

/** A document as it stands, or its beginning if there is none yet. */
export interface Survey {
  readonly path: string;
  readonly page: Page;
  readonly entries: readonly Entry[];
  /** The IDs of the [TODO] marks on each line that has any. */
  readonly blanks: ReadonlyMap<number, readonly string[]>;
}

const PREFIXES = ['P', 'N', 'T'];
const TITLES = ['plan', 'notes', 'checklist'];
const MARKS = new RegExp(`\`[^\`]{1,2000}\`|<!--.{0,2000}?-->|(${TODO.source})`, 'gi');

/** A line with each [TODO] outside code and comments replaced. */
export function replaceBlanks(line: string, fill: (index: number, mark: string) => string): string {
  let index = 0;
  return line.replace(MARKS, (whole, mark?: string) => (mark ? fill(index++, mark) : whole));
}

/** The indexes of the lines that the documents' check would find a [TODO] on. */
function blankLines({ lines, head, sections }: Page): number[] {
  const found = head.split('\n').flatMap((line, index) => (TODO.test(line) ? index : []));
  const prose = sections.flatMap((section) => section.prose);
  for (const [at, { text, line }] of prose.entries()) {
    if (!TODO.test(text)) continue;
    const limit = Math.max(line, (prose[at + 1]?.line ?? lines.length + 1) - 1);
    for (let index = line - 1; index < limit && lines[index]?.trim(); index++) found.push(index);
  }
  return [...new Set(found)].filter((index) => replaceBlanks(lines[index] ?? '', () => '') !== lines[index]);
}

/** Takes out the lines that hold only a bare [TODO] in a section that the draft writes anyway. */
function withoutPlaceholders(page: Page, document: number): Page {
  const parts = partsOf(page, document);
  const bare = new Set(
    blankLines(page).filter((index) => {
      const part = parts.get(page.sections.findLast(({ line }) => line <= index) ?? (page.sections[0] as never));
      const rest =
        page.lines[index]
          ?.replace(LIST_MARKER, '')
          .replace(/\[TODO\](?: \((?:meeting|미팅 합의) #\d+\))?|<!--.{0,2000}?-->/gi, '') ?? '';
      return part !== undefined && part !== 'revisions' && !hasWords(rest) && !rest.includes('<!--');
    }),
  );
  const kept = page.lines.filter(
    (line, index) => !bare.has(index) && !(line === '' && bare.has(index - 1) && page.lines[index - 2] === ''),
  );
  return bare.size === 0 ? page : new Page(kept.join('\n'));
}

export function survey(commission: Commission, document: number, sources: Sources): Survey {
  const { project, taskId, date, targets, current, word } = commission;
  const path = targets[document] as string;
  const written = current.find((paper) => fold(paper.path) === fold(path))?.text;
  const found = new Page(written?.trim() ? written : `# ${word(TITLES[document] as string)}: ${say(project)}\n`);
  const keys = { version: 1, project, task_id: taskId, created: date };
  const page = withoutPlaceholders(found.head ? found : new Page(withFrontMatter(keys, found.text)), document);
  const parts = new Map(
    [...partsOf(page, document)].flatMap(([{ blocks }, name]) => blocks.map((block) => [block, name] as const)),
  );
  const listed = [...parts].some(([{ kind }, name]) => name === 'decisions' && kind !== 'paragraph');
  const entries = page
    .passages()
    .filter(({ block }) => parts.get(block) !== 'revisions')
    .map((passage, index) => {
      const { block } = passage;
      const part = parts.get(block);
      const isDecision = part === 'decisions' && (block.kind !== 'paragraph' || !listed);
      const uncited = isDecision && !citationsIn(block.text, path, sources).some(({ resolves }) => resolves);
      return {
        ...passage,
        id: `${PREFIXES[document]}${index + 1}`,
        part: part === 'decisions' && !isDecision ? undefined : part,
        uncited,
      };
    });
  let count = 0;
  const blanks = new Map(
    blankLines(page).map((index) => {
      const ids: string[] = [];
      replaceBlanks(page.lines[index] ?? '', () => String(ids.push(`${PREFIXES[document]}_TODO${++count}`)));
      return [index, ids];
    }),
  );
  return { path, page, entries, blanks };
}

/** The document as the model reads it: each passage and each [TODO] with its ID. */
export function annotated({ page, entries, blanks }: Survey): string {
  const ids = new Map(entries.map(({ start, id }) => [start, id]));
  return page.lines
    .map((line, index) => {
      const named = blanks.has(index) ? replaceBlanks(line, (at, mark) => `${mark}{${blanks.get(index)?.[at]}}`) : line;
      return ids.has(index) ? `{${ids.get(index)}} ${named}` : named;
    })
    .join('\n');
}
