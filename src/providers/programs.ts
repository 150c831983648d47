import { accessSync, constants, lstatSync, mkdtempSync, readdirSync, realpathSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, isAbsolute, join, resolve } from 'node:path';
import { DAY_MS } from '../core/time.js';
import type { Environment } from './process.js';
import { WINDOWS } from './process-tree.js';

const SCRATCH = 'kickoff-turn-';
/** Longer than the longest timeout. */
const ABANDONED_MS = 2 * DAY_MS;

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Where a program is, without running it. Relative entries of PATH would name the repository's files and are skipped. */
export function findProgram(name: string, env: Environment, cwd = '.'): string | undefined {
  const folders = (env.PATH ?? env.Path ?? '').split(delimiter).filter(isAbsolute);
  const places = /[\\/]/.test(name) ? [resolve(cwd, name)] : folders.map((folder) => join(folder, name));
  return places.flatMap((place) => (WINDOWS ? [`${place}.exe`, place] : [place])).find(isProgram);
}

/** A new folder that only this user can read, outside any repository. */
export function makeScratch(): string {
  return mkdtempSync(join(realpathSync(tmpdir()), SCRATCH));
}

export function removeScratch(folder: string): void {
  try {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  } catch {
    // An answer that was paid for matters more than a folder, which a later sweep removes.
  }
}

/** Removes this user's scratch folders that a killed process left behind. */
export function sweepScratch(): void {
  for (const name of readdirSync(tmpdir()).filter((entry) => entry.startsWith(SCRATCH))) {
    const stats = lstatSync(join(tmpdir(), name), { throwIfNoEntry: false });
    const isOurs = stats?.isDirectory() && stats.uid === (process.getuid?.() ?? stats.uid);
    if (stats && isOurs && Date.now() - stats.mtimeMs > ABANDONED_MS) removeScratch(join(tmpdir(), name));
  }
}
