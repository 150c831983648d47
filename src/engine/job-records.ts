import { join } from 'node:path';
import type { Job, JobState } from '../core/action.js';
import { digest } from '../core/names.js';
import type { Problem } from '../core/problem.js';
import { KEEP_MS } from '../core/time.js';
import { entriesAt, recordAt, removeFile, statOf, writeAtomically } from '../repo/files.js';

export type JobId = Pick<Job, 'run' | 'try'>;

/** Written when a job starts, so its presence alone says that it did. */
export interface JobRecord {
  readonly input: unknown;
  readonly outcome?: Extract<JobState, { state: 'done' | 'failed' }>;
  readonly held?: Problem;
}

export function idOf(job: JobId): string {
  return `${job.run}.${job.try}`;
}

export function isDispatch(run: string): boolean {
  return /^dispatch-\w{32}(\.|$)/.test(run);
}

/** Jobs' inputs and outcomes, in git's folder, where no checkout, revert or reset reaches them. */
export class JobRecords {
  constructor(private readonly folder: string) {}

  read(job: JobId): JobRecord | undefined {
    return recordAt(join(this.folder, `${idOf(job)}.json`));
  }

  write(job: JobId, record: JobRecord): void {
    writeAtomically(join(this.folder, `${idOf(job)}.json`), JSON.stringify({ version: 1, ...record }), {
      durable: true,
    });
  }

  /** A job's state as its record tells it, given whether some process has it in hand. */
  stateOf(job: JobId, attended: boolean): JobState {
    const record = this.read(job);
    if (record?.outcome) return record.outcome;
    return record && attended && !record.held
      ? { state: 'running' }
      : { state: 'idle', started: record !== undefined, held: record?.held };
  }

  async remember<T>(run: string, name: string, compute: () => Promise<T>): Promise<T> {
    const file = join(this.folder, `${run}.memory-${digest(name)}.json`);
    const known = recordAt<{ value: T }>(file);
    if (known) return known.value;
    const value = await compute();
    writeAtomically(file, JSON.stringify({ version: 1, value }));
    return value;
  }

  /** Dispatch records stay for ever: they are what stops a second dispatch after `git reset`. */
  prune(): void {
    for (const { name } of entriesAt(this.folder)) {
      const file = join(this.folder, name);
      if (!isDispatch(name) && Date.now() - (statOf(file)?.mtimeMs ?? 0) > KEEP_MS) removeFile(file);
    }
  }
}
