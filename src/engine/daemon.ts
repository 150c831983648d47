import { setTimeout as sleep } from 'node:timers/promises';
import { EVENT_FOLDERS } from '../core/paths.js';
import { type Problem, problem } from '../core/problem.js';
import { tryGit } from '../repo/git.js';
import { acquireLock, type Holder, type Lock } from '../repo/lock.js';
import { findSecrets } from '../repo/secrets.js';
import { startPulse } from '../triggers/pulse.js';
import type { Listener } from './activity.js';
import { attachCompanions } from './companions.js';
import { Loop } from './loop.js';
import { releaseMemory } from './memory.js';
import { Scope } from './scope.js';
import { inspect, type Status } from './status.js';
import { Doorbell } from './team/doorbell.js';
import type { Workspace } from './workspace.js';

export interface RunOptions {
  readonly onActivity?: Listener;
  /** Stops it cleanly. */
  readonly signal?: AbortSignal;
}

export interface Daemon {
  /** Resolves when it has stopped, by `stop` or by the signal. */
  readonly stopped: Promise<void>;
  stop(): Promise<void>;
}

const COMMITS_BETWEEN_TIDYING = 500;
const DECISIONS_BETWEEN_RELEASES = 500;
/** A burst this large may have overflowed the kernel's queue, which drops notifications without a word. */
const BURST = 2000;

export function alreadyRunning({ pid, host, root }: Holder): Problem {
  return problem(
    'already_running',
    null,
    `kickoffd is already running for this repository (process ${pid} on ${host}, in ${root}).`,
    'Use that one, or stop it first.',
  );
}

/** Waits for a command that has the lock to finish; another daemon is a problem. */
async function awaitLock(
  { repository }: Workspace,
  role: Holder['role'],
  signal?: AbortSignal,
): Promise<Lock | Problem> {
  for (;;) {
    const lock = acquireLock(repository, role);
    if ('release' in lock) return lock;
    if (lock.role === 'daemon' || signal?.aborted) return alreadyRunning(lock);
    await sleep(100);
  }
}

function openLoop(
  workspace: Workspace,
  role: Holder['role'],
  scope: Scope,
  lock: Lock,
  { onActivity }: RunOptions,
  timing: Parameters<typeof startPulse>[2],
  beat: (loop: Loop) => void,
): { loop: Loop; close(): Promise<void> } {
  const loop = new Loop(workspace, scope, lock, role);
  const { engine } = loop;
  if (onActivity) engine.feed.listen(onActivity);
  const closeCompanions = attachCompanions(loop, role);
  const stopPulse = startPulse(workspace.repository, () => engine.branch, timing, {
    beat: () => beat(loop),
    moved: () => loop.wake(),
    scan() {
      lock.renew();
      engine.scan();
      loop.wake();
    },
  });
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => {
    stopPulse();
    closing ??= loop.stop().then(closeCompanions);
    return closing;
  };
  return { loop, close };
}

/** Works, under a lock that is already held, until nothing more can be done. */
export async function work(workspace: Workspace, lock: Lock, scope: Scope, options: RunOptions): Promise<Status> {
  const { loop, close } = openLoop(
    workspace,
    'command',
    scope,
    lock,
    options,
    { beatMs: 200, scanMs: () => 2000 },
    (running) => {
      running.engine.scan(EVENT_FOLDERS);
      running.wake();
    },
  );
  options.signal?.addEventListener('abort', close);
  if (!options.signal?.aborted) await loop.idle();
  options.signal?.removeEventListener('abort', close);
  await close();
  // A pass over everything has also looked at documents, and would go on doing so.
  const after = loop.engine.obstacle || scope.isWhole ? undefined : loop.engine.planner;
  return (await inspect(workspace, { after })).status;
}

/** `kickoff run --once`. Gives a problem only if it could not start. */
export async function runOnce(workspace: Workspace, options: RunOptions = {}): Promise<Status | Problem> {
  const lock = workspace.setup.invalid ?? (await awaitLock(workspace, 'command', options.signal));
  return 'release' in lock ? work(workspace, lock, new Scope(), options) : lock;
}

/** Starts the daemon. Resolves once the first scan is over and the watchers are up. */
export async function startDaemon(workspace: Workspace, options: RunOptions = {}): Promise<Daemon | Problem> {
  const { repository } = workspace;
  const lock = workspace.setup.invalid ?? (await awaitLock(workspace, 'daemon', options.signal));
  if (!('release' in lock)) return lock;
  workspace.recent = undefined;
  const { Watcher } = await import('../triggers/watch.js');
  let notifications = 0;
  let commits = 0;
  let degraded = false;
  /** The count of decisions at the last beat, and when memory was last released. */
  const decided = { beat: 0, release: 0 };
  // A scan costs a stat for each file that was read, so it is spaced to stay far below 1% of a core.
  const scanMs = (): number => Math.max(10_000, engine.planner.decisions.size * 50) / (degraded ? 5 : 1);
  const { loop, close } = openLoop(workspace, 'daemon', new Scope(), lock, options, { beatMs: 1000, scanMs }, () => {
    if (notifications > BURST) engine.scan();
    if (notifications > BURST || workspace.isStale) loop.wake();
    notifications = 0;
    if (engine.decided === decided.beat && decided.beat - decided.release >= DECISIONS_BETWEEN_RELEASES) {
      decided.release = decided.beat;
      void releaseMemory();
    }
    decided.beat = engine.decided;
    if (commits < COMMITS_BETWEEN_TIDYING) return;
    commits = 0;
    // Plumbing never starts git's own housekeeping, as "git commit" would.
    void tryGit(repository.root, ['maintenance', 'run', '--auto', '--quiet']);
  });
  const { engine } = loop;
  const watcher = new Watcher(repository, {
    touched(path) {
      notifications++;
      engine.touch(path);
      loop.wake();
    },
    degraded(cause) {
      degraded = true;
      engine.feed.emit({ kind: 'daemon', message: `some folders cannot be watched and are scanned instead: ${cause}` });
    },
  });
  engine.feed.listen(({ kind }) => {
    if (kind === 'transition') commits++;
  });
  const doorbell = new Doorbell(engine, () => loop.publish());
  loop.besides = () => (doorbell.problem ? [doorbell.problem] : []);
  loop.afterPass = (): void => {
    void doorbell.refresh();
    const folders = engine.planner.dependencies.takeNewFolders();
    if (folders.length === 0) return;
    watcher.add(folders);
    // They were read before they were watched.
    engine.scan(folders);
  };

  const stopping = new AbortController();
  const signal = options.signal ? AbortSignal.any([options.signal, stopping.signal]) : stopping.signal;
  const stopped = new Promise<void>((resolve) =>
    signal.aborted ? resolve() : signal.addEventListener('abort', () => resolve()),
  ).then(async () => {
    await Promise.all([close().then(() => doorbell.close()), watcher.close()]);
    engine.feed.emit({ kind: 'daemon', message: 'stopped' });
  });
  await Promise.race([watcher.ready, stopped]);
  await Promise.all([signal.aborted || doorbell.refresh(), loop.drained(), findSecrets('')]);
  if (!signal.aborted) {
    loop.markReady();
    engine.feed.emit({ kind: 'daemon', message: `watching ${repository.root} on ${engine.branch ?? 'no branch'}` });
    workspace.records.prune();
    engine.jobs.providers.prune();
  }
  return {
    stopped,
    stop() {
      stopping.abort();
      return stopped;
    },
  };
}
