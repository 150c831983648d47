import { join } from 'node:path';
import type { Problem } from '../core/problem.js';
import { recordAt, writeAtomically } from '../repo/files.js';
import type { Repository } from '../repo/repository.js';

/** What the writing process tells others about itself. Never tracked: it would differ between clones. */
export interface Runtime {
  readonly pid: number;
  /** Whether the first scan is over and the watchers are up. */
  readonly ready: boolean;
  readonly branch: string | null;
  /** Why the last commit failed. It outlives the process, so that `status` can still say. */
  readonly failure?: Problem;
  /** Why the remote is not in step, and the keys that wait for it. These outlive the process too. */
  readonly remote?: Problem;
  readonly withheld?: readonly string[];
  /** Those of this process alone. */
  readonly problems?: readonly Problem[];
}

function fileOf(repository: Repository): string {
  return join(repository.stateDir, 'runtime.json');
}

export function readRuntime(repository: Repository): Runtime | undefined {
  return recordAt(fileOf(repository));
}

export function writeRuntime(repository: Repository, runtime: Runtime): void {
  try {
    writeAtomically(fileOf(repository), JSON.stringify({ version: 1, ...runtime }));
  } catch {
    // A full disk is reported by the commit that it stops.
  }
}
