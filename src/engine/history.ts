import { fold } from '../core/names.js';
import { records, tryGit } from '../repo/git.js';
import { readTrailers, TRAILER_PREFIX, type Trailers } from './message.js';
import type { Workspace } from './workspace.js';

export interface LogEntry extends Trailers {
  readonly commit: string;
  readonly time: string;
}

/** The transitions in the checked-out history, newest first. */
export async function readLog(
  { repository }: Workspace,
  { project, limit }: { project?: string; limit?: number } = {},
): Promise<LogEntry[]> {
  const name = project?.normalize('NFC').replace(/[\\.*^$[]/g, '\\$&') ?? '.*';
  const filter = ['--basic-regexp', '--regexp-ignore-case', `--grep=^${TRAILER_PREFIX}Project: ${name}$`];
  // Each commit that matches gives at least one entry.
  if (limit) filter.push(`-n${Math.min(limit, 2 ** 31 - 1)}`);
  const { stdout } = await tryGit(repository.root, [
    'log',
    '-z',
    '--no-show-signature',
    '--format=%H %cI%n%B',
    ...filter,
  ]);
  const entries: LogEntry[] = [];
  for (const record of records(stdout.toString())) {
    const [commit = '', time = ''] = record.split(/[ \n]/, 2);
    for (const trailers of readTrailers(record).reverse()) {
      if (project !== undefined && fold(trailers.project) !== fold(project)) continue;
      if (entries.push({ commit, time, ...trailers }) === limit) return entries;
    }
  }
  return entries;
}
