import { join } from 'node:path';
import { EVENT_FOLDERS, PAUSE_FILE } from '../core/paths.js';
import { entriesAt, stampOf, statOf } from '../repo/files.js';
import type { Inspection } from './status.js';
import type { Grounds } from './status-memo.js';
import type { Workspace } from './workspace.js';

/** What an inspection that began at `from` has read, beside and through the workflows. */
export function groundsOf(workspace: Workspace, { planner, holder, status }: Inspection, from: number): Grounds {
  const { repository, board } = workspace;
  const { gitDir, stateDir } = repository;
  const locks = join(stateDir, 'lock');
  const others = [
    // Its own stamp changes with the index, its lock, HEAD and the marks of a merge or rebase.
    gitDir,
    ...repository.refFiles(status.daemon.branch),
    ...repository.settingsFiles,
    ...workspace.setupFiles,
    ...[...EVENT_FOLDERS, PAUSE_FILE, '.gitattributes'].map((path) => repository.path(path)),
    ...['runtime.json', 'board.json', 'jobs', 'lock'].map((name) => join(stateDir, name)),
    ...entriesAt(locks).map(({ name }) => join(locks, name)),
  ];
  const times = [
    ...[...planner.decisions.values()].flatMap(({ wakeAt, schedule }) => [
      wakeAt ?? 0,
      Date.parse(schedule?.next_run ?? ''),
    ]),
    ...Object.values(board?.state.claims ?? {}).map(({ deadline }) => deadline),
  ];
  return {
    files: [
      ...planner.dependencies.stamps().map(([path, stamp]) => [repository.path(path), stamp] as const),
      ...others.map((path) => [path, stampOf(statOf(path))] as const),
    ],
    holder,
    from,
    until: times.reduce((first, time) => (time > from ? Math.min(first, time) : first), Number.MAX_SAFE_INTEGER),
  };
}
