import { type Section, withSubsections } from '../../../core/markdown.js';
import { DECISIONS, DELEGATION } from '../documents.js';
import { OPEN_ITEMS } from '../meeting-record.js';
import type { Page } from './page.js';

export const PLAN = 0;
export const NOTES = 1;
export const CHECKLIST = 2;

interface Part {
  readonly document: typeof PLAN | typeof NOTES | typeof CHECKLIST;
  readonly style: 'paragraphs' | 'bullets' | 'numbers' | 'boxes';
  /** How its heading is recognised in a document that people wrote; the first pattern that matches counts. */
  readonly headings: readonly RegExp[];
  readonly required?: boolean;
}

/** The sections that a draft writes, in the order of a new document. Their headings are in `phases/words`. */
export const PARTS = {
  goal: {
    document: PLAN,
    style: 'paragraphs',
    required: true,
    headings: [/^(?!.*(?:non-?\s?goal|비목표)).*(?:\bgoals?\b|목표)/i],
  },
  scope: {
    document: PLAN,
    style: 'bullets',
    required: true,
    headings: [/\bin[- ]scope\b|^포함/i, /^(?!.*(?:\bout\b|제외|범위 ?밖)).*(?:\bscope\b|범위)/i],
  },
  non_goals: { document: PLAN, style: 'bullets', headings: [/non-?\s?goal|out[- ]of[- ]scope|제외|비목표|범위 ?밖/i] },
  decisions: {
    document: PLAN,
    style: 'numbers',
    required: true,
    headings: [DECISIONS],
  },
  acceptance: { document: PLAN, style: 'bullets', headings: [/acceptance|done when|완료 ?(?:기준|조건)|검증 ?기준/i] },
  risks: { document: PLAN, style: 'bullets', headings: [/\brisks?\b|리스크|위험/i] },
  open_items: { document: PLAN, style: 'bullets', headings: [OPEN_ITEMS] },
  delegation: { document: PLAN, style: 'bullets', required: true, headings: [DELEGATION] },
  background: { document: NOTES, style: 'paragraphs', headings: [/\bbackground\b|배경/i] },
  constraints: { document: NOTES, style: 'bullets', headings: [/\bconstraints?\b|제약|주의/i] },
  alternatives: { document: NOTES, style: 'bullets', headings: [/\balternatives?\b|대안/i] },
  sources: { document: NOTES, style: 'bullets', headings: [/\b(?:sources|references)\b|참조|참고|출처/i] },
  revisions: { document: NOTES, style: 'bullets', headings: [/\brevision history\b|수정 이력/i] },
  tasks: { document: CHECKLIST, style: 'boxes', required: true, headings: [/\btasks\b|작업|할 일/i] },
} satisfies Record<string, Part>;

export type PartName = keyof typeof PARTS;
export const PART_NAMES = Object.keys(PARTS) as PartName[];

export function isRequired(name: PartName): boolean {
  return 'required' in PARTS[name];
}

/** Tasks need no heading: without one they are wherever the checklist's first list is. */
export function sectionOf(page: Page, name: PartName): Section | undefined {
  const listed =
    name === 'tasks' ? page.sections.find(({ blocks }) => blocks.some(({ kind }) => kind !== 'paragraph')) : undefined;
  return page.find(PARTS[name].headings) ?? listed;
}

/** The part that each of a document's sections belongs to; the innermost counts. */
export function partsOf(page: Page, document: number): Map<Section, PartName> {
  const found = PART_NAMES.filter((name) => PARTS[name].document === document).flatMap((name) => {
    const section = sectionOf(page, name);
    return section ? [{ name, section }] : [];
  });
  return new Map(
    found
      .sort((a, b) => a.section.level - b.section.level || Number(isRequired(a.name)) - Number(isRequired(b.name)))
      .flatMap(({ name, section }) => withSubsections(page.sections, section).map((inner) => [inner, name] as const)),
  );
}

/** The page with entries added to a part, in its style; the section is opened if it is missing. */
export function addTo(page: Page, name: PartName, entries: readonly string[], heading: string): Page {
  if (entries.length === 0) return page;
  const existing = sectionOf(page, name);
  const opened = existing ? page : page.open(heading);
  const section = existing ?? (opened.sections.at(-1) as Section);
  const first = (section.blocks.at(-1)?.number ?? 0) + 1;
  const { style } = PARTS[name];
  if (style === 'paragraphs') return opened.add(section, [entries.join('\n\n')]);
  const marker = (index: number): string => ({ bullets: '-', numbers: `${first + index}.`, boxes: '- [ ]' })[style];
  return opened.add(
    section,
    entries.map((entry, index) => `${marker(index)} ${entry}`),
  );
}
