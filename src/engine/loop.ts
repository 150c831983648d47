import type { Problem } from '../core/problem.js';
import type { Holder, Lock } from '../repo/lock.js';
import { Engine } from './engine.js';
import { writeRuntime } from './runtime.js';
import type { Scope } from './scope.js';
import type { Workspace } from './workspace.js';

/** `--once` waits for a request to settle or a notice to run out, but not for a schedule or an unanswered question. */
export const HORIZON_MS = 60_000;
/** How long `--once` waits for someone else's index.lock. */
export const LOCK_PATIENCE_MS = 3000;
/** How long a process that is stopping waits for the remote. */
const FAREWELL_MS = 8000;
const LONGEST_TIMER_MS = 3_600_000;

/** Runs one pass at a time, as long as there is something to look at. Triggers only wake it. */
export class Loop {
  readonly engine: Engine;
  /** Called after each pass. */
  afterPass: () => void = () => undefined;
  /** Problems of what runs beside the loop, for `status`. */
  besides: () => Problem[] = () => [];
  private draining: Promise<void> | undefined;
  private woken = false;
  private stopped = false;
  private ready = false;
  private timer: NodeJS.Timeout | undefined;
  private obstructedSince: number | undefined;
  private published = '';
  private waiters: (() => void)[] = [];

  constructor(
    workspace: Workspace,
    scope: Scope,
    private readonly lock: Lock,
    role: Holder['role'],
  ) {
    this.engine = new Engine(workspace, scope, { stays: role === 'daemon', wake: () => this.wake() });
  }

  wake(): void {
    this.woken = true;
    if (this.stopped) return;
    // Notifications that arrive together are taken together.
    this.draining ??= new Promise<void>((resolve) => setImmediate(resolve)).then(() => this.drain());
  }

  private async drain(): Promise<void> {
    const { engine } = this;
    clearTimeout(this.timer);
    while (!this.stopped && (this.woken || (engine.hasWork && !engine.obstacle))) {
      this.woken = false;
      await engine.pass();
      this.afterPass();
      this.publish();
      await new Promise((resolve) => setImmediate(resolve));
    }
    this.obstructedSince = engine.obstacle ? (this.obstructedSince ?? Date.now()) : undefined;
    if (!this.stopped) this.timer = setTimeout(() => this.wake(), this.delay());
    this.draining = undefined;
    for (const waiter of this.waiters.splice(0)) waiter();
  }

  private delay(): number {
    const { obstacle, wakes } = this.engine;
    if (obstacle) {
      // Waiting for git costs a few stats. A commit that failed costs processes, a hook perhaps minutes.
      const [least, most] = this.failure ? [500, 30_000] : [10, 1000];
      return Math.min(most, Math.max(least, (Date.now() - (this.obstructedSince ?? 0)) / 2));
    }
    let next = Date.now() + LONGEST_TIMER_MS;
    for (const time of wakes.values()) next = Math.min(next, time);
    return Math.max(1, next - Date.now() + 1);
  }

  private get failure(): Engine['obstacle'] {
    const { obstacle } = this.engine;
    return obstacle && !['git_busy', 'other_branch', 'index_locked'].includes(obstacle.code) ? obstacle : undefined;
  }

  publish(): void {
    const { branch, team } = this.engine;
    const runtime = {
      pid: process.pid,
      ready: this.ready,
      branch,
      failure: this.failure,
      remote: team?.problem,
      withheld: team && [...team.withheld].sort(),
      problems: this.besides(),
    };
    if (this.published === JSON.stringify(runtime)) return;
    this.published = JSON.stringify(runtime);
    writeRuntime(this.engine.workspace.repository, runtime);
  }

  markReady(): void {
    this.ready = true;
    this.publish();
  }

  /** Resolves when the passes that are due have run. */
  async drained(): Promise<void> {
    this.wake();
    await this.draining;
  }

  private expectsMore(): boolean {
    const { engine } = this;
    if (engine.jobs.isBusy) return true;
    if (engine.obstacle)
      return engine.obstacle.code === 'index_locked' && Date.now() - (this.obstructedSince ?? 0) < LOCK_PATIENCE_MS;
    const horizon = Date.now() + HORIZON_MS;
    return [...engine.wakes].some(([key, time]) => time < horizon && engine.covers(key));
  }

  /** Resolves when nothing more can be done without a person, or the loop is stopped. */
  async idle(): Promise<void> {
    await this.drained();
    while (!this.stopped && (this.draining || this.expectsMore()))
      await new Promise<void>((resolve) => this.waiters.push(resolve));
  }

  /** Lets the pass under way finish, winds the jobs down, and gives up the lock. */
  async stop(): Promise<void> {
    this.stopped = true;
    clearTimeout(this.timer);
    for (const waiter of this.waiters.splice(0)) waiter();
    const { engine } = this;
    const windDown = async (): Promise<void> => {
      await this.draining;
      await engine.jobs.stop();
      engine.team?.close();
      // Hands back the claims and the reserved calls of the jobs that have just stopped.
      await engine.team?.claims.settle(false).catch(() => undefined);
    };
    await (engine.team?.board.remote.within(FAREWELL_MS, windDown) ?? windDown());
    engine.complaints.flush();
    this.ready = false;
    if (this.published) this.publish();
    this.lock.release();
  }
}
