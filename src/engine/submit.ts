import { setTimeout as sleep } from 'node:timers/promises';
import { LIMITS } from '../core/limits.js';
import { isProblem, type Problem } from '../core/problem.js';
import { removeFile, writeAtomically } from '../repo/files.js';
import { acquireLock, lockHolder } from '../repo/lock.js';
import { findSecrets } from '../repo/secrets.js';
import { tooLarge, Worktree } from '../repo/worktree.js';
import { followActivity } from './activity.js';
import { secretIn } from './apply.js';
import { alreadyRunning, type RunOptions, work } from './daemon.js';
import { HORIZON_MS, LOCK_PATIENCE_MS } from './loop.js';
import { isAllowedInPause } from './pause.js';
import { Scope } from './scope.js';
import { type Inspection, inspect, readStatus, type Status } from './status.js';
import type { Workspace } from './workspace.js';

/** What a command asks for: the same files that a user could drop. */
export interface Submission {
  /** A text of null removes the file. */
  readonly files: readonly { readonly path: string; readonly text: string | null }[];
  /** The projects, runs or requests that it is about. */
  readonly names: readonly string[];
}

export interface SubmitOptions extends RunOptions {
  /** `recorded` returns once the transitions that need no job are committed. The default waits for jobs too. */
  readonly until?: 'recorded' | 'settled';
}

/** A file that appears whole is dated back by this much, so that nobody waits for its writer to finish. */
const ALREADY_SETTLED_MS = 2000;

/** Writes a submission's files, and leaves the rest to whoever runs. */
export async function drop(workspace: Workspace, { files }: Submission): Promise<Problem | undefined> {
  const { repository, setup } = workspace;
  const holder = lockHolder(repository);
  if (holder && holder.root !== repository.root) return alreadyRunning(holder);
  if (setup.invalid && !holder) return setup.invalid;
  const worktree = new Worktree(repository);
  for (const { path, text } of files) {
    const tooLong = text !== null && Buffer.byteLength(text) > LIMITS.controlBytes;
    const [secret] = text && !tooLong ? await findSecrets(text) : [];
    const refusal = tooLong
      ? tooLarge(path, LIMITS.controlBytes)
      : secret
        ? secretIn(path, secret)
        : worktree.unwritable(path);
    if (refusal) return refusal;
  }
  for (const { path, text } of files) {
    if (text === null) removeFile(repository.path(path));
    else writeAtomically(repository.path(path), text, { modified: new Date(Date.now() - ALREADY_SETTLED_MS) });
  }
  return undefined;
}

function isUnderWay({ status, planner, withheld }: Inspection, scope: Scope, until: SubmitOptions['until']): boolean {
  const { paused } = status.daemon;
  return [...planner.decisions].some(([key, { action, report, wakeAt = Number.POSITIVE_INFINITY }]) => {
    if (withheld.has(key) || !scope.covers(key, planner.namesOf(key), action)) return false;
    if (action) scope.follow(action);
    if (action?.kind === 'change') return paused === null || isAllowedInPause(action);
    return (
      paused === null && (wakeAt < Date.now() + HORIZON_MS || (until !== 'recorded' && report?.state === 'running'))
    );
  });
}

/**
 * Sees some names through: follows the process that has the lock, or does the work in this one if none has,
 * until they are finished or wait for a person. Gives the status then.
 */
export async function seeThrough(
  workspace: Workspace,
  names: readonly string[],
  options: SubmitOptions = {},
  news = followActivity(workspace.repository),
): Promise<Status> {
  const { repository } = workspace;
  const scope = new Scope(names, options.until !== 'recorded');
  const relay = (): number => {
    const activities = news();
    for (const activity of activities) {
      if (activity.subject !== undefined && scope.has(activity.subject)) options.onActivity?.(activity);
    }
    return activities.length;
  };
  let lockedSince: number | undefined;
  while (!options.signal?.aborted) {
    const lock = lockHolder(repository) ?? acquireLock(repository, 'command');
    if ('release' in lock) return work(workspace, lock, scope, options);
    const inspection = await inspect(workspace);
    const { waiting } = inspection.status.daemon;
    lockedSince = waiting?.code === 'index_locked' ? (lockedSince ?? Date.now()) : undefined;
    const isStuck = lockedSince ? Date.now() - lockedSince > LOCK_PATIENCE_MS : waiting !== null;
    const isOver = isStuck || !isUnderWay(inspection, scope, options.until);
    relay();
    if (isOver) return inspection.status;
    for (let waited = 0; waited < 500 && !options.signal?.aborted && relay() === 0; waited += 10) await sleep(10);
  }
  return readStatus(workspace);
}

/** Drops a submission and sees it through. */
export async function submit(
  workspace: Workspace,
  submission: Submission | Problem,
  options: SubmitOptions = {},
): Promise<Status | Problem> {
  if (isProblem(submission)) return submission;
  const news = followActivity(workspace.repository);
  return (await drop(workspace, submission)) ?? seeThrough(workspace, submission.names, options, news);
}
