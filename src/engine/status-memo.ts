import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { digest } from '../core/names.js';
import { recordAt, stampOf, statOf, writeAtomically } from '../repo/files.js';
import { isAlive, type Process } from '../repo/lock.js';
import { packagePath } from '../repo/package.js';
import type { Status } from './status.js';

/** Everything that a status was made from. While all of it holds, so does the status. */
export interface Grounds {
  /** Absolute paths with their stamps. */
  readonly files: readonly (readonly [string, string])[];
  readonly holder: Process | undefined;
  /** When it was read, and the first time at which it would read differently by itself, in milliseconds. */
  readonly from: number;
  readonly until: number;
}

/** A file written this close to the reading may be written again without its stamp changing. */
const RACY_MS = 50;
const LONGEST_MS = 300_000;
/** Below this, reading the repository again is about as quick. */
const FEWEST_FILES = 100;

/** The variables that bear on a status. */
const TELLING = /^(KICKOFF_|AUTO_MULTI_LLM_|GIT_|XDG_CONFIG_HOME$|APPDATA$|HOME$|TZ$)/;

/** Found without git, so only in a main work tree. */
function memoFile(folder: string): string | undefined {
  if (existsSync(join(folder, '.git')))
    return existsSync(join(folder, '.git/kickoffd')) ? join(folder, '.git/kickoffd/status.json') : undefined;
  return dirname(folder) === folder ? undefined : memoFile(dirname(folder));
}

function circumstances(folder: string): string {
  const variables = Object.entries(process.env).filter(([name]) => TELLING.test(name));
  return digest(JSON.stringify([resolve(folder), variables.sort(), stampOf(statOf(packagePath('dist')))]), 32);
}

/** The last status, if nothing that it was made from has changed. It costs one stat a file, and loads no workflow. */
export function recallStatus(folder: string): Status | undefined {
  const file = memoFile(resolve(folder));
  const memo = file ? recordAt<Grounds & { key: string; status: Status }>(file) : undefined;
  const now = Date.now();
  if (memo?.key !== circumstances(folder) || now < memo.from || now >= Math.min(memo.until, memo.from + LONGEST_MS))
    return undefined;
  if (memo.holder && !isAlive(memo.holder, memo.from)) return undefined;
  return memo.files.every(([path, stamp]) => stampOf(statOf(path)) === stamp) ? memo.status : undefined;
}

export function memoiseStatus(folder: string, status: Status, grounds: Grounds): void {
  const file = memoFile(resolve(folder));
  const isRacy = ([, stamp]: Grounds['files'][number]): boolean => Number(stamp.split(':')[2]) > grounds.from - RACY_MS;
  if (!file || grounds.files.length < FEWEST_FILES || grounds.files.some(isRacy)) return;
  try {
    writeAtomically(file, JSON.stringify({ version: 1, key: circumstances(folder), ...grounds, status }));
  } catch {
    // A repository that this user may only read still has a status.
  }
}
