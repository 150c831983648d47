import { oneLine } from '../../core/escape.js';
import { baseName } from '../../core/paths.js';
import { type Problem, problem } from '../../core/problem.js';
import { runIds } from '../../core/run.js';
import { topFolders } from './modules.js';
import { readIdea } from './read-state.js';
import type { IdeaView } from './settings.js';

/** Where the BS files are, and what they are called. */

export function shelfOf(module: string): string {
  return `${module && `${module}/`}.autopus/brainstorms`;
}

/** The one spelling of an ID: `7`, `bs-7` and `BS-007-export.md` are all BS-007. Other tools also write BS-AREA-013. */
export function brainstormId(typed: string): string | undefined {
  const name = baseName(typed.trim().replaceAll('\\', '/')).replace(/\.(md|markdown)$/i, '');
  const number = /^(?:BS[-_ ]?(\d{1,9})(?:\D.*)?|(\d{1,9}))$/i.exec(name);
  if (number) return `BS-${String(Number(number[1] ?? number[2])).padStart(3, '0')}`;
  return /^BS(-[A-Z\d]{1,30}){1,6}$/i.test(name) ? name.toUpperCase() : undefined;
}

function shelved(view: IdeaView): { id: string | undefined; path: string }[] {
  return ['', ...topFolders(view)].map(shelfOf).flatMap((shelf) =>
    view
      .list(shelf)
      .filter((entry) => /^BS/i.test(entry))
      .map((entry) => ({ id: brainstormId(entry), path: `${shelf}/${entry}` })),
  );
}

/** Follows the highest number in the root and all modules, and in the runs: their files may be ignored or deleted. */
export async function nextId(view: IdeaView): Promise<string> {
  const taken = shelved(view).map(({ id }) => id);
  for (const run of runIds('idea', view)) taken.push((await readIdea(run, view))?.brainstorm);
  const highest = taken.reduce((most, id) => Math.max(most, Number(/^BS-(\d+)$/.exec(id ?? '')?.[1] ?? 0)), 0);
  return `BS-${String(highest + 1).padStart(3, '0')}`;
}

/** The file of a brainstorm. `typed` is its ID, or its path where two files share the ID. */
export function locate(typed: string, source: string | null, view: IdeaView): { id: string; path: string } | Problem {
  const id = brainstormId(typed);
  const paths = shelved(view).flatMap((file) =>
    file.id === id && /\.(md|markdown)$/i.test(file.path) ? file.path : [],
  );
  const exact = typed.trim().replaceAll('\\', '/').replace(/^\.\//, '');
  const path = paths.length === 1 && !exact.includes('/') ? paths[0] : paths.find((one) => one === exact);
  if (id && path) return { id, path };
  if (id && paths.length > 1) {
    const remedy = `Name one by its path: kickoff plan --from-idea ${paths[0]}`;
    return problem('ambiguous_idea', source, `${id} is the ID of ${paths.join(' and ')}.`, remedy);
  }
  const message = `There is no brainstorm "${oneLine(typed, 120)}" in .autopus/brainstorms/, at the root or in a module.`;
  return problem('unknown_idea', source, message, 'Check the ID, or make one with "kickoff idea".');
}
