import { withSubsections } from '../../../core/markdown.js';
import { isName } from '../../../core/names.js';
import { teamOf } from '../documents.js';
import type { Commission } from './commission.js';
import { Page } from './page.js';
import { sectionOf } from './parts.js';

/** A team's ID, such as dev2-team or 개발2팀, or a name given as "team: …". */
const NAMED =
  /(?:\bteam|담당 ?팀) ?[:：] ?([\p{L}\p{N}._-]{1,60})|(?<![\p{L}\p{N}._-])((?!(?:cross|multi|per|inter)-)[\p{L}\p{N}][\p{L}\p{N}._-]{0,60}[-_]team\b|[\p{L}]{1,20}\d{1,3}팀)/giu;
/** A team in passing, which may as well be the one that the work is for. */
const MENTIONED =
  /(?<![\p{L}\p{N}._-])(?!(?:the|a|an|our|my|your|their|this|that|each|any|one|no|whole|per) )([\p{L}\p{N}-]{2,40} team\b|[\p{L}\p{N}]{1,20}팀|team-[\p{L}\p{N}-]{1,40})/giu;

function teamsIn(text: string, pattern: RegExp): string[] {
  return [...text.slice(0, 20_000).matchAll(pattern)].map(([, first, second]) =>
    (first ?? second ?? '').replace(/\.$/, ''),
  );
}

/** The team that a plan would be dispatched to, whatever else the plan lacks. */
export function teamIn(plan: Page): string | undefined {
  const section = sectionOf(plan, 'delegation');
  return section && teamOf(withSubsections(plan.sections, section).flatMap(({ blocks }) => blocks));
}

/** The teams that the model may choose from, the most likely first: it cannot make one up. */
export function teamsFor({ topic, note = '', tools }: Commission, plan: Page): string[] {
  const current = teamIn(plan);
  const configured = tools.settings.kickoff.team;
  const candidates = [
    ...teamsIn(note, NAMED).filter((name) => name !== current),
    ...(current === undefined || current === configured ? [] : [current]),
    ...(current === undefined || plan.text.includes('[TODO') ? teamsIn(topic, NAMED) : []),
    current ?? configured,
    ...teamsIn(`${note}\n${topic}`, NAMED),
    ...teamsIn(`${note}\n${topic}`, MENTIONED),
    configured,
  ];
  return [...new Set(candidates.filter((name) => isName(name.replaceAll(' ', '-'))))].slice(0, 8);
}

/** The plan, delegating to this team. */
export function withTeam(plan: Page, team: string, before: string | undefined, label: string): Page {
  const section = sectionOf(plan, 'delegation');
  if (!section) return plan;
  const end = plan.endOf(section, true);
  const renames = (index: number): boolean =>
    !!before && !team.includes(before) && index >= section.line && index < end;
  const page = new Page(
    plan.lines.map((line, index) => (renames(index) ? line.replaceAll(before ?? '', team) : line)).join('\n'),
  );
  const renamed = sectionOf(page, 'delegation');
  return teamIn(page) === team || !renamed ? page : page.add(renamed, [`${label}: ${team}`], 'start');
}
