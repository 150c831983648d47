import { oneLine } from '../../../core/escape.js';
import { blocksUnder, plain } from '../../../core/markdown.js';
import { fold } from '../../../core/names.js';
import type { Paper } from '../assignment.js';
import { citationsIn, type Sources } from '../citations.js';
import { OPEN_ITEMS } from '../meeting-record.js';
import type { Commission } from './commission.js';
import { type Draft, NO_SOURCE, writtenParts } from './draft.js';
import { LIST_MARKER, Page } from './page.js';
import { addTo, isRequired, PART_NAMES, PARTS, type PartName, PLAN, sectionOf } from './parts.js';
import { type Entry, replaceBlanks, type Survey } from './survey.js';
import { teamIn, withTeam } from './team.js';
import { checkedSayer, hasWords, say } from './text.js';

/** A source in the form in which the documents' check finds it. */
export function citation(source: string): string {
  return /^[\p{L}\p{N}._/:#-]+$|^https?:|#\d+$/u.test(source) && /[./#]/.test(source) ? say(source) : `\`${source}\``;
}

function cited(text: string, source: string): string {
  return `${text} (${citation(source)})`;
}

/** The new entries of each part. */
function additionsOf(commission: Commission, draft: Draft, sources: Sources): Partial<Record<PartName, string[]>> {
  const { word, targets } = commission;
  const checked = checkedSayer(targets[PLAN] as string, sources, word);
  return {
    goal: draft.goal.map(say),
    scope: draft.scope.map(say),
    non_goals: draft.non_goals.map(say),
    decisions: draft.decisions.map(({ text, reason, source }) =>
      cited(hasWords(reason) ? `${say(text)} ${word('why')}: ${checked(reason)}` : say(text), source),
    ),
    acceptance: draft.acceptance.map(say),
    risks: draft.risks.map(({ risk, response }) => `${say(risk)} ${word('response')}: ${say(response)}`),
    open_items: draft.open_items.map(say),
    delegation: draft.delegation.map(say),
    background: draft.background.map(checked),
    constraints: draft.constraints.map(({ text, source }) => cited(checked(text), source)),
    alternatives: draft.alternatives.map(({ option, why_not }) => `${say(option)} ${word('why_not')}: ${say(why_not)}`),
    tasks: draft.tasks.map(
      ({ text, done_when, source }) => `${cited(say(text), source)}\n  ${word('done_when')}: ${say(done_when)}`,
    ),
  };
}

function filled({ page, blanks }: Survey, todos: Draft['todos'] = {}): string[] {
  const headLines = page.head.split('\n').length - 1;
  return page.lines.map((line, index) =>
    blanks.has(index)
      ? replaceBlanks(line, (at, mark) => {
          const text = todos[blanks.get(index)?.[at] ?? ''];
          if (text === undefined) return mark;
          // Only words can stand anywhere in YAML, quoted or not, and change nothing around them.
          if (index < headLines)
            return oneLine(text.replace(/[^\p{L}\p{N}.-]+|^[\s.-]+/gu, ' ')).replace(/^[-. ]+/, '') || 'unknown';
          return line.trimStart().startsWith('|') ? say(text.replaceAll('|', '/')) : say(text);
        })
      : line,
  );
}

/** A passage's line with other words, in the passage's own form. A task that changes is no longer ticked. */
function reworded({ block }: Entry, line: string, text: string): string {
  const marker = LIST_MARKER.exec(line)?.[0] ?? '';
  const words = text.replace(/^\{[PNT]\d{1,6}\} /, '');
  if (block.kind !== 'row') return marker.replace(/\[[xX]\]/, '[ ]') + say(words.replace(LIST_MARKER, ''));
  const cells = words
    .trim()
    .replace(/^\||\|$/g, '')
    .split('|');
  const last = Math.max(0, (block.columns?.length ?? 1) - 1);
  return `| ${[...cells.slice(0, last), cells.slice(last).join('/')].map(say).join(' | ')} |`;
}

interface Revised {
  readonly page: Page;
  /** The old words of each passage that was changed or deleted. */
  readonly replaced: readonly string[];
  /** Decisions for which there is no source. They become open items. */
  readonly unfounded: readonly string[];
}

function revise(document: Survey, draft: Draft, added: ReadonlySet<PartName>, sources: Sources): Revised {
  const lines: (string | undefined)[] = filled(document, draft.todos);
  const edits = new Map(draft.edits?.map((edit) => [edit.passage, edit]));
  const isDeleted = ({ id }: Entry): boolean =>
    edits.has(id) && !hasWords(edits.get(id)?.text.replace(LIST_MARKER, '') ?? '');
  const left = writtenParts([{ ...document, entries: document.entries.filter((entry) => !isDeleted(entry)) }]);
  const replaced: string[] = [];
  const unfounded: string[] = [];
  for (const entry of document.entries) {
    const { id, part, start, end } = entry;
    const old = lines.slice(start, end).join('\n');
    const words = plain(old.replace(LIST_MARKER, ''));
    // A section that the documents need is never emptied.
    const spared = isDeleted(entry) && part && isRequired(part) && !left.has(part) && !added.has(part);
    const edit = spared ? undefined : edits.get(id);
    const source = edit?.source ?? draft.citations?.[id];
    if (source === undefined) continue;
    let text = edit ? reworded(entry, old, edit.text) : old;
    const founded = citationsIn(text, document.path, sources).some(({ resolves }) => resolves);
    if (part === 'decisions' && !founded && source !== NO_SOURCE) {
      text =
        entry.block.kind === 'row' ? `${cited(text.trimEnd().replace(/ ?\|$/, ''), source)} |` : cited(text, source);
    }
    const gone = edit ? isDeleted(entry) : source === NO_SOURCE;
    lines.fill(undefined, start, end);
    if (!gone) lines[start] = text;
    if (edit && text !== old) replaced.push(words);
    else if (gone) unfounded.push(words);
  }
  return { page: new Page(lines.filter((line) => line !== undefined).join('\n')), replaced, unfounded };
}

/** The three documents with a draft worked into them. Every passage that it replaces is kept in the notes' history. */
export function compose(
  commission: Commission,
  surveys: readonly Survey[],
  draft: Draft,
  sources: Sources,
): [Paper, Paper, Paper] {
  const { word, note, date, research, meeting } = commission;
  const additions = additionsOf(commission, draft, sources);
  const added = new Set(PART_NAMES.filter((name) => additions[name]?.length));
  const revised = surveys.map((document) => revise(document, draft, added, sources));
  const written = writtenParts(surveys);
  const replaced = revised.flatMap((document) => document.replaced);
  const history = [
    `${date}: ${say(draft.summary)}`,
    ...(note ? [`  - ${word('asked')}: ${say(note)}`] : []),
    ...replaced.map((text) => `  - ${word('was')}: ${say(text)}`),
  ];
  // On a revision the meeting's open items stand in a document already, or somebody has settled them.
  const carried =
    (note && written.has('goal')) || surveys.some(({ page }) => blocksUnder(page.sections, OPEN_ITEMS)?.length);
  const all: Partial<Record<PartName, string[]>> = {
    ...additions,
    open_items: [
      ...(carried ? [] : (sources.meeting?.openItems ?? [])),
      ...revised.flatMap(({ unfounded }) => unfounded),
    ]
      .map(say)
      .concat(additions.open_items ?? []),
    sources: written.has('sources') ? [] : [research, meeting].flatMap((paper) => (paper ? citation(paper.path) : [])),
    revisions: note || replaced.length > 0 ? [history.join('\n')] : [],
  };
  const key = (text: string): string => fold(oneLine(plain(text).replace(/^\[[ xX]\]/, '')));
  return surveys.map(({ path, page: before }, index) => {
    let { page } = revised[index] as Revised;
    for (const name of PART_NAMES.filter((part) => PARTS[part].document === index)) {
      const standing = new Set(sectionOf(page, name)?.blocks.map(({ text }) => key(text)));
      const entries = [...new Set(all[name])].filter((entry) => !standing.has(key(entry)));
      page = addTo(page, name, entries, word(name));
    }
    if (index === PLAN) page = withTeam(page, draft.team, teamIn(before), word('team'));
    return { path, text: `${page.text.trimEnd()}\n` };
  }) as [Paper, Paper, Paper];
}
