import { splitFrontMatter } from '../../../core/front-matter.js';
import { type Block, outline, type Section, withSubsections } from '../../../core/markdown.js';
import { isProblem } from '../../../core/problem.js';

/** The lines of a block that are its own: what is nested under a list item is not among them. */
export interface Passage {
  readonly block: Block;
  /** Indexes into the page's lines; `end` is exclusive. */
  readonly start: number;
  readonly end: number;
}

export const LIST_MARKER = /^[\s>]{0,16}(?:(?:[-*+]|\d{1,9}[.)])\s{1,4}(?:\[[ xX]\]\s)?)?/;
const OPENS_BLOCK = /^\s*(?:$|[-*+]\s|\d{1,9}[.)]\s|```|~~~|#{1,6}\s|<!--|[-=*_]{3})/;

/** A document as lines, so that a change leaves every other byte as its author wrote it. */
export class Page {
  readonly lines: string[];
  readonly sections: Section[];
  /** The front matter with its fences; empty if there is none. */
  readonly head: string;
  readonly title: Section | undefined;

  constructor(readonly text: string) {
    const split = splitFrontMatter(text, '');
    const body = isProblem(split) ? text : split.body;
    this.head = text.slice(0, text.length - body.length);
    this.lines = text.split('\n');
    this.sections = outline(this.head.replace(/[^\n]/g, '') + body);
    const [, first, ...rest] = this.sections;
    this.title = first?.level === 1 && rest.every(({ level }) => level > 1) ? first : undefined;
  }

  /** The first section whose heading matches; patterns are tried in order. */
  find(patterns: readonly RegExp[]): Section | undefined {
    const headed = this.sections.filter((section) => section !== this.title);
    return patterns.flatMap((pattern) => headed.find(({ title }) => pattern.test(title)) ?? [])[0];
  }

  /** The index of the line after a section's own text, or after its subsections too. */
  endOf(section: Section, nested = false): number {
    const count = nested ? withSubsections(this.sections, section).length : 1;
    return (this.sections[this.sections.indexOf(section) + count]?.line ?? this.lines.length + 1) - 1;
  }

  passages(): Passage[] {
    return this.sections.flatMap(({ blocks }, at) =>
      blocks.map((block, index) => {
        const limit = (blocks[index + 1]?.line ?? this.sections[at + 1]?.line ?? this.lines.length + 1) - 1;
        let end = block.line;
        while (end < limit && !OPENS_BLOCK.test(this.lines[end] ?? '')) end++;
        return { block, start: block.line - 1, end };
      }),
    );
  }

  /** The page with lines added at the end of a section's own text, or at its start. */
  add(section: Section, added: readonly string[], where: 'start' | 'end' = 'end'): Page {
    const underlined = /^\s{0,3}(=+|-+)\s*$/.test(this.lines[section.line] ?? '');
    let at = where === 'end' ? this.endOf(section) : section.line + Number(underlined);
    while (at > section.line && !this.lines[at - 1]?.trim()) at--;
    const isItem = (line = ''): boolean => /^\s*([-*+]|\d+[.)])\s/.test(line);
    const before = where === 'end' && isItem(this.lines[at - 1]) && isItem(added[0]) ? [] : [''];
    const after = this.lines[at]?.trim() === '' ? [] : [''];
    return new Page(this.lines.toSpliced(at, 0, ...before, ...added, ...after).join('\n'));
  }

  /** The page with an empty section at its end. */
  open(heading: string): Page {
    const marks = this.title || this.sections.every(({ level }) => level !== 1) ? '##' : '#';
    return new Page(`${this.text.trimEnd()}\n\n${marks} ${heading}\n`);
  }
}

/** A rewritten record, with the front matter of the old one and the sections that people added to it. */
export function carryOver(fresh: string, old: string | undefined): string {
  if (old === undefined) return fresh;
  const page = new Page(old);
  const ours = new Set(outline(fresh).map(({ title }) => title.toLowerCase()));
  const kept: string[] = [];
  let end = 0;
  for (const section of page.sections.slice(1)) {
    if (section === page.title || section.line <= end) continue;
    const isOurs = ours.has(section.title.toLowerCase());
    end = page.endOf(section, !isOurs);
    if (!isOurs)
      kept.push(
        page.lines
          .slice(section.line - 1, end)
          .join('\n')
          .trimEnd(),
      );
  }
  return `${[page.head.trim(), fresh.trimEnd(), ...kept].filter(Boolean).join('\n\n')}\n`;
}
