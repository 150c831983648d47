import { type Block, outline, plain, type Section, withSubsections } from '../../core/markdown.js';
import { fold } from '../../core/names.js';
import { CELL_LENGTH, gist } from './redaction.js';

/** `notes` are constraints and agreements that stand outside a ledger: nobody has confirmed them. */
const LISTS = [
  'idea',
  'outcome',
  'requirements',
  'acceptance',
  'non_goals',
  'risks',
  'questions',
  'review',
  'direction',
  'ranked',
  'notes',
] as const;
type List = (typeof LISTS)[number];
type Entry = readonly [List, string];

/** What a plan takes from a BS file, whether it follows the template or not. Evolution Ideas are never read. */
export interface Reading {
  readonly title: string;
  /** The run that wrote it, if one of ours did. */
  readonly run: string | undefined;
  readonly hasLedger: boolean;
  readonly lists: Readonly<Record<List, readonly string[]>>;
  /** The ledger's assumed rows. */
  readonly assumed: readonly { readonly text: string; readonly consequence: string }[];
  /** The wireframe's intent, and what the person said to it. */
  readonly wireframe: string | undefined;
  readonly remark: string | undefined;
}

interface LedgerRow {
  readonly field: string;
  readonly status: 'answered' | 'assumed' | 'deferred';
  readonly decision: string;
  readonly consequence: string;
}

const MOST_ENTRIES = 40;

const EVOLUTION = /evolution|future ideas|향후 아이디어|발전 아이디어/i;
/** Headings of the raw debate and the like, under which a "risk" or "recommendation" is one speaker's. */
const RAW = /발산|by provider|brainstorm(ing)? (output|results)|appendix|부록/i;
const LOCK: readonly (readonly [RegExp, List])[] = [
  [/^(user-visible )?outcome|^사용자.*결과/i, 'outcome'],
  [/^mandatory|^필수/i, 'requirements'],
  [/assumption|가정/i, 'risks'],
  [/^deferred|보류/i, 'questions'],
  [/non-?goal|비목표|제외/i, 'non_goals'],
  [/evidence|완료/i, 'acceptance'],
];
const PLACES = new Map<string, List>([
  ['scope_boundary', 'non_goals'],
  ['done_evidence', 'acceptance'],
  ['brownfield_impact', 'review'],
]);
const NOTHING = /^(none|n\/a|없음|[-—.…]*|\{.*\})\.?$/i;

/** Without bold and escapes. Unlike `plain`, it spares a requirement's `__init__.py`, globs and code spans. */
function clean(text: string): string {
  const unbold = text.replace(/^\[[ xX]\] /, '').replace(/(?<![\w/*\\])\*\*(?![\s/])([^*\n]{1,500})\*\*/g, '$1');
  return gist(unbold.replace(/\\([!-/:-@[-`{-~])/g, '$1'), CELL_LENGTH);
}

/** A row's cell by the name of its column, wherever that stands. */
function cellOf({ cells = [], columns = [] }: Block, column: RegExp): string {
  return clean(cells[columns.findIndex((name) => column.test(plain(name)))] ?? '');
}

/** The document without its title and its Evolution Ideas, and which of its sections hold the raw debate. */
function partsOf(text: string): { head: Section | undefined; sections: Section[]; raw: Set<Section> } {
  const all = outline(text);
  const head = all.find(({ level }) => level > 0);
  const isTitle = head !== undefined && (head.level === 1 || /^\W*BS-/i.test(head.title));
  const body = all.filter((section) => !isTitle || section !== head);
  const within = (pattern: RegExp): Set<Section> => {
    const found = new Set<Section>();
    let level = Number.POSITIVE_INFINITY;
    for (const section of body) {
      if (section.level <= level) level = pattern.test(section.title) ? section.level : Number.POSITIVE_INFINITY;
      if (level < Number.POSITIVE_INFINITY) found.add(section);
    }
    return found;
  };
  const optional = within(EVOLUTION);
  return { head: isTitle ? head : undefined, sections: body.filter((one) => !optional.has(one)), raw: within(RAW) };
}

/** Only a row that says "answered" is binding. One of unknown status, or without a decision, is an open question. */
function ledgerRow(row: Block): LedgerRow {
  const decision = cellOf(row, /^(decision|assumption|결정|가정)/i).replace(/^[-—.…]*$/, '');
  const typed = fold(plain(cellOf(row, /^(status|상태)/i)));
  return {
    field: fold(plain(cellOf(row, /^(field|필드|항목)/i))).replace(/[ -]/g, '_'),
    status: (['answered', 'assumed'] as const).find((word) => decision && typed.split(' ')[0] === word) ?? 'deferred',
    decision,
    consequence: cellOf(row, /^(if wrong|틀)/i),
  };
}

/** An assumed row is a risk wherever else it goes. */
function placed({ field, status, decision }: LedgerRow): Entry[] {
  if (status === 'deferred') {
    const open: Entry = ['questions', [field, decision].filter(Boolean).join(': ')];
    return field === 'scope_boundary' && decision ? [open, ['non_goals', `${decision} (deferred)`]] : [open];
  }
  const list = PLACES.get(field) ?? 'requirements';
  if (status === 'answered') return [[list, decision]];
  return list === 'non_goals' || list === 'review' ? [[list, `${decision} (assumed)`]] : [];
}

/**
 * One entry of the Outcome Lock. Where it repeats a row, the row's status decides. Where it names a row and says
 * something else, one of the two was edited, and that is for a person to settle.
 */
function lockEntry(list: List, entry: string, rows: readonly LedgerRow[]): Entry[] {
  if (NOTHING.test(entry)) return [];
  if (list === 'outcome') return [[list, entry]];
  const [, field, text, mark] = /^(?:([a-z_]+): )?(.*?)(?: \((assumed|deferred)\))?$/.exec(entry) ?? [];
  if (rows.some(({ decision }) => decision === text || decision === entry)) return [];
  const conflicts = mark !== undefined || rows.some((row) => row.field === field);
  return [conflicts ? ['questions', `Outcome Lock: ${entry}`] : [list, entry]];
}

function lockEntries(blocks: readonly Block[], rows: readonly LedgerRow[]): Entry[] {
  return blocks.flatMap(({ text, cells }): Entry[] => {
    const [first = '', ...nested] = (cells?.join(': ') ?? text).split('\n').map(clean);
    const [, label = '', rest = ''] = /^([^:：]{1,60})[:：](.*)$/.exec(first) ?? [];
    const list = LOCK.find(([pattern]) => pattern.test(label))?.[1];
    return list ? [rest.trim(), ...nested].flatMap((entry) => lockEntry(list, entry, rows)) : [['notes', clean(text)]];
  });
}

/** People write `a|b` in a cell without escaping the bar, which would shift every later column. */
function withBarsEscaped(text: string): string {
  return text.replace(/^\|.*/gm, (row) => row.replace(/`[^`]*`/g, (span) => span.replace(/(?<![\\ ])\|(?! )/g, '\\|')));
}

function linesOf(sections: readonly Section[]): string[] {
  return sections.flatMap(({ title, blocks }, index) => [
    ...(index > 0 ? [`${clean(title).replace(/:$/, '')}:`] : []),
    ...blocks.map(({ text }) => clean(text)),
  ]);
}

export function readBrainstorm(text: string): Reading {
  const { head, sections, raw } = partsOf(withBarsEscaped(text));
  const own = sections.filter((section) => !raw.has(section));
  const under = (pattern: RegExp): Section[] => {
    const found = own.find(({ title }) => pattern.test(title));
    return found ? withSubsections(sections, found) : [];
  };
  const blocks = (pattern: RegExp): Block[] => under(pattern).flatMap((section) => section.blocks);
  const rows = blocks(/clarification|ledger|명확화/i)
    .filter(({ kind }) => kind === 'row')
    .slice(0, MOST_ENTRIES)
    .map(ledgerRow);
  const original = under(/원본 아이디어|original idea|^\W*(the )?idea\W*$/i)[0] ?? head ?? sections[0];
  const direction = linesOf(under(/추천|권장|recommend/i));
  const entries: Entry[] = [
    ...rows.flatMap(placed),
    ...lockEntries(blocks(/outcome lock/i), rows),
    ...own
      .filter(({ title }) => /가정|리스크|assumption|risk/i.test(title) && !/overlay/i.test(title))
      .flatMap((section) => section.blocks)
      .filter(({ kind }) => kind !== 'paragraph')
      .map((block): Entry => ['risks', cellOf(block, /^(assumption|가정)/i) || clean(block.text)]),
    ...own
      .filter(({ title }) => /제약|constraint|핵심 결정|합의 영역|key decisions/i.test(title))
      .flatMap((section) => section.blocks.map((block): Entry => ['notes', clean(block.text)])),
    ...(original?.blocks ?? []).map((block): Entry => ['idea', clean(block.text)]),
    ...direction.map((line): Entry => ['direction', line]),
    ...blocks(/\bICE\b/)
      .filter((row) => /^\d/.test(cellOf(row, /^(rank|순위|#)/i)) && cellOf(row, /^(score|ICE|점수)/i) !== '')
      .map(
        (row): Entry => ['ranked', `${cellOf(row, /^(idea|아이디어)/i)} (ICE ${cellOf(row, /^(score|ICE|점수)/i)})`],
      ),
  ];
  // A file without one section that we know is all notes.
  if (rows.length === 0 && entries.every(([to]) => to === 'idea')) {
    const rest = own.filter((section) => section !== original).flatMap((section) => section.blocks);
    for (const block of rest) entries.push(['notes', clean(block.text)]);
  }
  const list = (name: List): string[] => {
    const all = [...new Set(entries.flatMap(([to, entry]) => (to === name && entry ? entry : [])))];
    return all.length > MOST_ENTRIES ? [...all.slice(0, MOST_ENTRIES), `… (+${all.length - MOST_ENTRIES})`] : all;
  };
  const [, wireframe, remark] = blocks(/visual brief/i).flatMap(
    ({ text: line }) => /wireframe intent: `?(\w+)`?(?: — (.*))?/i.exec(clean(line)) ?? [],
  );
  return {
    title: clean(head?.title ?? '').replace(/^BS(?:-[A-Z]+)*-\d+\s*[:·—–-]?\s*/i, ''),
    run: /^\*\*Run\*\*: (idea-[\p{L}\p{M}\p{N}-]+)\s*$/mu.exec(text.slice(0, 4000))?.[1],
    hasLedger: rows.length > 0,
    lists: Object.fromEntries(LISTS.map((name) => [name, list(name)])) as Record<List, string[]>,
    assumed: rows
      .filter(({ status }) => status === 'assumed')
      .map(({ field, decision, consequence }) => ({ text: `${field}: ${decision}`, consequence })),
    wireframe: wireframe?.toLowerCase(),
    remark,
  };
}
