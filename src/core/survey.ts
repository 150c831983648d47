import { EVENT_FOLDERS, WATCHED_ROOTS } from './paths.js';

/** The documents in the watched trees, known without reading them. */
export interface Survey {
  /** Blob IDs by path. */
  readonly versions: ReadonlyMap<string, string>;
  /** What a version was found to hold. This clone remembers it, to save a reading; nothing else may depend on it. */
  recall(id: string): string | undefined;
  note(id: string, finding: string): void;
}

/** What the daemon writes about its own work, and what models have deliberated already. */
const UNSURVEYED = new RegExp(
  `^(${EVENT_FOLDERS.join('|')}|memory/(kickoff|dispatch|reviews|templates)|.autopus/runs)(/|$)|/(brainstorms(/|$)|node_modules(/|$)|[.~#])`,
  'i',
);

/** Whether a folder or file lies where documents are looked for. */
export function isSurveyed(path: string): boolean {
  return WATCHED_ROOTS.some((root) => path === root || path.startsWith(`${root}/`)) && !UNSURVEYED.test(path);
}

export function isDocument(path: string): boolean {
  return /\.(md|markdown)$/i.test(path) && isSurveyed(path);
}
