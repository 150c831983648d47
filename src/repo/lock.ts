import fs from 'node:fs';
import { hostname, uptime } from 'node:os';
import { join } from 'node:path';
import { codeOf, entriesAt, linkExclusively, recordAt, removeFile, statOf, writeAtomically } from './files.js';
import { reach } from './points.js';
import type { Repository } from './repository.js';

export interface Process {
  readonly pid: number;
  readonly host: string;
  /** When the process started, where the system tells: process IDs are reused. */
  readonly started: string | undefined;
}

/** Who writes to a repository. */
export interface Holder extends Process {
  readonly root: string;
  /** A daemon stays; a command leaves when its work is done. */
  readonly role: 'daemon' | 'command';
}

export interface Lock {
  /** Shows processes on other hosts, which cannot see ours, that it is alive. */
  renew(): void;
  release(): void;
}

const FOREIGN_SILENCE_MS = 10 * 60_000;

function startOf(pid: number): string | undefined {
  try {
    const [state, ...fields] = fs
      .readFileSync(`/proc/${pid}/stat`, 'utf8')
      .replace(/^.*\) /s, '')
      .split(' ');
    return state === 'Z' ? 'ended' : fields[18];
  } catch {
    return undefined;
  }
}

export function thisProcess(): Process {
  return { pid: process.pid, host: hostname(), started: startOf(process.pid) };
}

/** `renewed` is when it last gave a sign of life, in milliseconds. */
export function isAlive({ pid, host, started }: Process, renewed: number): boolean {
  if (host !== hostname()) return Date.now() - renewed < FOREIGN_SILENCE_MS;
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (codeOf(error) === 'ESRCH') return false;
  }
  return started ? (startOf(pid) ?? started) === started : renewed > Date.now() - uptime() * 1000;
}

function folderOf(repository: Repository): string {
  return join(repository.stateDir, 'lock');
}

function generations(folder: string): number[] {
  return entriesAt(folder)
    .map(({ name }) => Number(name))
    .filter(Number.isInteger)
    .sort((a, b) => b - a);
}

function holderAt(file: string): Holder | undefined {
  const holder = recordAt<Holder>(file);
  return holder && isAlive(holder, statOf(file)?.mtimeMs ?? 0) ? holder : undefined;
}

export function lockHolder(repository: Repository): Holder | undefined {
  const folder = folderOf(repository);
  return holderAt(join(folder, String(generations(folder)[0])));
}

/**
 * Takes the repository's one writer lock, or tells who has it. Locks are numbered and the highest counts:
 * taking over from a dead process creates the next number, which only one contender can, and deletes nothing first.
 */
export function acquireLock(repository: Repository, role: Holder['role']): Lock | Holder {
  const folder = folderOf(repository);
  const me: Holder = { ...thisProcess(), root: repository.root, role };
  for (;;) {
    const [last = 0] = generations(folder);
    const holder = holderAt(join(folder, String(last)));
    if (holder) return holder;
    const candidate = join(folder, `candidate-${process.pid}`);
    const file = join(folder, String(last + 1));
    writeAtomically(candidate, JSON.stringify(me));
    const won = linkExclusively(candidate, file);
    removeFile(candidate);
    const [highest, ...older] = generations(folder);
    if (!won || highest !== last + 1) continue;
    reach('lock:taken');
    for (const generation of older) removeFile(join(folder, String(generation)));
    const ifPossible = (act: () => void) => (): void => {
      try {
        act();
      } catch {
        // The file is gone, or its disk is read-only for now. A lock ends with its process in any case.
      }
    };
    return {
      renew: ifPossible(() => fs.utimesSync(file, new Date(), new Date())),
      release: ifPossible(() => fs.truncateSync(file)),
    };
  }
}
