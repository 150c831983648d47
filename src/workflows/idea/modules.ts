import { fold } from '../../core/names.js';
import type { Excerpt } from '../../core/workflow.js';
import type { IdeaView } from './settings.js';
import type { Framing } from './state.js';

/** What makes a top-level folder a module. */
const MANIFEST =
  /^(\.autopus\/|\.git\/?|package\.json|go\.mod|Cargo\.toml|pyproject\.toml|setup\.py|pom\.xml|build\.gradle(\.kts)?|composer\.json|Gemfile|mix\.exs|Package\.swift|pubspec\.yaml|deno\.jsonc?|.+\.csproj)$/;
/** A folder matches when its best file has this share of what the best file of all has. */
const NEAR_THE_BEST = 0.6;

export function topFolders(view: IdeaView): string[] {
  return view.list('').flatMap((entry) => (/^(?!\.|node_modules\/).+\/$/.test(entry) ? entry.slice(0, -1) : []));
}

export function topFoldersOf(paths: readonly string[]): string[] {
  return [...new Set(paths.flatMap((path) => /^[^/]+(?=\/)/.exec(path)?.[0] ?? []))];
}

/** The top-level folders whose files share the most of a request's words; a word that few files have counts for more. */
export function matchingFolders(request: string, excerpts: readonly Excerpt[]): string[] {
  const words = new Set(fold(request.slice(0, 4000)).match(/[a-z][a-z\d]{3,}|\p{Script=Hangul}{2,}/gu));
  const files = excerpts
    .filter(({ path }) => path.includes('/'))
    .map(({ path, text }) => ({ path, text: fold(`${path}\n${text}`), score: 0 }));
  for (const word of words) {
    const stem = word.replace(/(?<=.{4})s$|(?<=.{2})[을를이가은는의에]$/, '');
    const found = files.filter(({ text }) => text.includes(stem));
    for (const file of found) file.score += 1 / found.length;
  }
  const best = Math.max(0, ...files.map(({ score }) => score));
  return topFoldersOf(files.filter(({ score }) => score > 0 && score >= best * NEAR_THE_BEST).map(({ path }) => path));
}

export interface Target {
  readonly modules: readonly string[];
  /** The module that gets the BS file; empty for the root. */
  readonly module: string;
}

/** The modules that the request names or the idea would change; failing those, the ones whose code matches it. */
export function targetOf(request: string, { changed, matching }: Framing['folders'], view: IdeaView): Target {
  const all = topFolders(view).filter((folder) => view.list(folder).some((entry) => MANIFEST.test(entry)));
  const words = new Set(fold(request).match(/[a-z\d_]+(?:[.-][a-z\d_]+)*|\p{Script=Hangul}+/gu));
  const certain = all.filter((folder) => words.has(fold(folder)) || changed.includes(folder));
  const modules = certain.length > 0 ? certain : all.filter((folder) => matching.includes(folder));
  const [only = ''] = modules.length === 1 ? modules : [];
  // A submodule or nested repository has a history of its own, in which we commit nothing.
  const isRepository = only !== '' && view.list(only).some((entry) => /^\.git\/?$/.test(entry));
  return { modules, module: isRepository ? '' : only };
}
