import * as z from 'zod';
import { keyIf, listOf, oneFor, prose } from '../../../debate/shape.js';
import type { PartName } from './parts.js';
import type { Survey } from './survey.js';

export const NO_SOURCE = 'none';
const MOST_IDS = 250;

/** The parts that hold something already. */
export function writtenParts(surveys: readonly Survey[]): Set<PartName | undefined> {
  const entries = surveys.flatMap((document) => document.entries);
  const counts = entries.filter(
    ({ uncited, part, block }) => !uncited && !(part === 'tasks' && block.kind === 'paragraph'),
  );
  return new Set(counts.map(({ part }) => part));
}

/**
 * A first draft and a revision have one shape: entries to add to each section, and changes to passages by ID.
 * So nothing that stands in a document goes unless the answer names it. `Draft` is inferred from the return type.
 * A brief one has half as many entries.
 */
export function draftSchema(
  surveys: readonly Survey[],
  sources: readonly string[],
  teams: readonly string[],
  brief = false,
) {
  const entries = surveys.flatMap((document) => document.entries);
  const written = writtenParts(surveys);
  const least = (part: PartName): number => (written.has(part) ? 0 : 1);
  const section: typeof listOf = (item, fewest, most) => listOf(item, fewest, brief ? Math.ceil(most / 2) : most);
  const source = z.enum(sources);
  const ids = entries.slice(0, MOST_IDS).map(({ id }) => id);
  const blanks = surveys.flatMap(({ blanks }) => [...blanks.values()].flat()).slice(0, 100);
  const uncited = entries
    .filter((entry) => entry.uncited)
    .slice(0, 12)
    .map(({ id }) => id);
  return z.object({
    ...keyIf(ids.length, 'edits', () => listOf(z.object({ passage: z.enum(ids), text: prose(800, 0), source }), 0, 20)),
    ...keyIf(blanks.length, 'todos', () => oneFor(blanks, prose(500))),
    ...keyIf(uncited.length, 'citations', () => oneFor(uncited, z.enum([...sources, NO_SOURCE]))),
    goal: section(prose(600), least('goal'), 1),
    scope: section(prose(300), least('scope'), 8),
    non_goals: section(prose(300), 0, 6),
    decisions: section(z.object({ text: prose(300), reason: prose(300, 0), source }), least('decisions'), 12),
    acceptance: section(prose(300), least('acceptance'), 6),
    risks: section(z.object({ risk: prose(300), response: prose(300) }), 0, 5),
    open_items: section(prose(300), 0, 5),
    team: z.enum(teams),
    delegation: section(prose(300), least('delegation'), 4),
    background: section(prose(800), least('background'), 3),
    constraints: section(z.object({ text: prose(300), source }), 0, 6),
    alternatives: section(z.object({ option: prose(200), why_not: prose(300) }), 0, 4),
    tasks: section(z.object({ text: prose(250), done_when: prose(250), source }), least('tasks'), 15),
    summary: prose(400),
  });
}

export type Draft = z.output<ReturnType<typeof draftSchema>>;
