import { oneLine } from '../../core/escape.js';
import { splitFrontMatter } from '../../core/front-matter.js';
import { type Block, blocksUnder, outline, plain, type Section } from '../../core/markdown.js';
import { isName } from '../../core/names.js';
import { isProblem, type Problem, problem } from '../../core/problem.js';
import type { Paper } from './assignment.js';
import { citationsIn, type Sources } from './citations.js';
import { entriesOf, OPEN_ITEMS, TODO } from './meeting-record.js';

export const DOCUMENT_FILES = ['plan.md', 'context-notes.md', 'checklist.md'] as const;

/** What an approver is told about three documents that pass. */
export interface PlanSummary {
  readonly goal: string;
  readonly scope: string;
  readonly team: string;
  readonly decisions: readonly string[];
  readonly tasks: number;
  readonly openItems: readonly string[];
}

const GOAL = /\bgoals?\b(?<!non-?\s?goals?)|(?<!비)목표/i;
const SCOPE = /\bscope\b|범위/i;
export const DELEGATION = /\bdelegation\b|위임/i;
export const DECISIONS = /^(?!.*(?:\b(?:open|deferred|pending)\b|미결|보류)).*(?:\bdecisions?\b|결정)/i;
const MOST_PROBLEMS = 10;

/** Ways of naming a team, the most explicit first. */
const TEAMS = [
  /(?:^|\| )(?:team|owner|담당\s*팀|담당|팀)\s*[:：|]\s*([^\n,;|(:]{1,80})/imu,
  /(?<![\p{L}\p{N}._-])([\p{L}\p{N}][\p{L}\p{N}._-]{0,60}(?:[-_]team\b|팀)|team[-_][\p{L}\p{N}_-]{1,60})/iu,
  /(?<![\p{L}\p{N}._-])(?!(?:the|a|no|one|any|which|this|that|our|each) )([\p{L}\p{N}][\p{L}\p{N}._-]{0,60} (?:team\b|팀))/iu,
  /^([\p{L}\p{N}][\p{L}\p{N}._ -]{0,40}?)\s*(?:[:：|]|\s[-–—]\s)/mu,
  /^([\p{L}\p{N}][\p{L}\p{N}._-]{0,40})$/mu,
];
const NOBODY = /^(tbd|tba|todo|none|n\/a|nobody|unassigned|unknown|undecided|미정|없음|담당팀)$/i;

export function teamOf(blocks: readonly Block[]): string | undefined {
  const column = ({ columns = [], cells = [] }: Block): string | undefined =>
    cells[columns.findIndex((name) => /^(team|owner|담당\s*팀?|팀)$/i.test(plain(name)))];
  const text = plain(
    blocks
      .slice(0, 50)
      .map((block) => block.text.slice(0, 2000))
      .join('\n'),
  );
  return [blocks[0] && column(blocks[0]), ...TEAMS.map((pattern) => pattern.exec(text)?.[1])]
    .map((name) => plain(name ?? '').replace(/\s[-–—]\s.*|\.$/, ''))
    .find((name) => isName(name.replaceAll(' ', '-')) && !NOBODY.test(name));
}

/** A document's sections, with the lines numbered as in the file, and what is wrong with any of the three. */
function open({ path, text }: Paper, problems: Problem[]): Section[] {
  const split = splitFrontMatter(text, path);
  if (isProblem(split)) problems.push(split);
  else if (!split.data) {
    problems.push(
      problem(
        'no_front_matter',
        path,
        'It has no YAML front matter.',
        'Begin it with three lines: ---, project: NAME, ---.',
      ),
    );
  }
  const body = isProblem(split) ? text : split.body;
  const head = text.slice(0, text.length - body.length);
  const sections = outline(head.replace(/[^\n]/g, '') + body);
  const open = [{ text: head, line: 1 }, ...sections.flatMap(({ prose }) => prose)].filter((part) =>
    TODO.test(part.text),
  );
  if (open.length > 0) {
    const lines = [...new Set(open.map(({ line }) => line))];
    const where = `${lines.length === 1 ? 'line' : 'lines'} ${lines.slice(0, 8).join(', ')}${lines.length > 8 ? ', …' : ''}`;
    problems.push(problem('todo_left', path, `It still has [TODO] on ${where}.`, 'Fill in each [TODO], or delete it.'));
  }
  return sections;
}

function uncited(plan: Paper, sections: Section[], decisions: Block[] | undefined, sources: Sources): Problem[] {
  const remedy = 'Cite a repository path (optionally with :line or #n), a URL, or "meeting #n".';
  if (!decisions?.length) {
    const cites = ({ text }: Block): boolean => citationsIn(text, plan.path, sources).some(({ resolves }) => resolves);
    const any = sections.some(({ blocks }) => blocks.some(cites));
    return any ? [] : [problem('no_citation', plan.path, 'The plan cites no source that exists.', remedy)];
  }
  const problems: Problem[] = [];
  for (const { text, line } of decisions) {
    const citations = citationsIn(text, plan.path, sources);
    if (TODO.test(text) || citations.some(({ resolves }) => resolves)) continue;
    const cause = citations[0] ? `cites ${oneLine(citations[0].text, 120)}, which does not exist` : 'cites no source';
    const message = `The decision on line ${line} ("${oneLine(plain(text), 60)}") ${cause}.`;
    if (problems.push(problem('unsupported_decision', plan.path, message, remedy)) >= MOST_PROBLEMS) break;
  }
  return problems;
}

/** Phase 2's check: the summary of documents that pass, or everything that is wrong with them. */
export function checkDocuments(
  [plan, notes, checklist]: readonly [Paper, Paper, Paper],
  sources: Sources,
): PlanSummary | Problem[] {
  const problems: Problem[] = [];
  const sections = open(plan, problems);
  const context = open(notes, problems);
  const tasks = open(checklist, problems).flatMap(({ blocks }) => entriesOf(blocks));

  const required = (pattern: RegExp, english: string, korean: string): Block[] => {
    const blocks = blocksUnder(sections, pattern);
    if (blocks?.length) return blocks;
    const message = blocks ? `The plan's ${english} section is empty.` : `The plan has no ${english} section.`;
    problems.push(
      problem('missing_section', plan.path, message, `Write it under the heading "${english}" or "${korean}".`),
    );
    return [];
  };
  const goal = required(GOAL, 'Goal', '목표');
  const scope = required(SCOPE, 'Scope', '범위');
  const delegation = required(DELEGATION, 'Delegation', '위임 계획');
  const team = teamOf(delegation);
  if (delegation.length > 0 && !team) {
    problems.push(
      problem(
        'no_team',
        plan.path,
        'The Delegation section names no team.',
        'Add a line such as "- dev1-team: what it builds".',
      ),
    );
  }

  // A bold line is a heading below every other, so the plan's next section may seem to lie inside this one.
  const elsewhere = new Set([...goal, ...scope, ...delegation]);
  const under = blocksUnder(sections, DECISIONS)?.filter((block) => !elsewhere.has(block));
  const decisions = under?.some(({ kind }) => kind !== 'paragraph') ? entriesOf(under) : under;
  problems.push(...uncited(plan, sections, decisions, sources));
  if (tasks.length === 0) {
    problems.push(
      problem(
        'no_task',
        checklist.path,
        'The checklist has no task.',
        'Add a line such as "- [ ] Build the endpoint".',
      ),
    );
  }
  if (problems.length > 0 || !team) return problems;

  const words = (blocks: readonly Block[] = []): string[] => blocks.map(({ text }) => plain(text));
  return {
    goal: words(goal).join('\n'),
    scope: words(scope).join('\n'),
    team,
    decisions: words(decisions),
    tasks: tasks.length,
    openItems: [sections, context].flatMap((document) => words(entriesOf(blocksUnder(document, OPEN_ITEMS)))),
  };
}
