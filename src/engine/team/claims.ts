import type { Job, JobState } from '../../core/action.js';
import { isProblem, type Problem } from '../../core/problem.js';
import { DAY_MS } from '../../core/time.js';
import type { PushResult, Updates } from '../../repo/remote.js';
import type { GitSettings } from '../../repo/settings.js';
import { isDispatch, type JobId } from '../job-records.js';
import type { Jobs } from '../jobs.js';
import type { Board, BoardState, Claim } from './board.js';

const FORGET_MS = 7 * DAY_MS;

/** A job's state, given what this clone knows of it and what the other hosts say. */
export function sharedState(board: Board | undefined, job: JobId, own: JobState): JobState {
  const rival = own.state === 'idle' ? board?.rival(job.run) : undefined;
  if (!rival) return own;
  // A dispatch's claim stays for ever: it is what tells a shallow clone that this try has happened.
  if (isDispatch(job.run) && job.try !== rival.try) return job.try < rival.try ? { state: 'idle', started: true } : own;
  if (rival.deadline > Date.now()) return { state: 'running' };
  return isDispatch(job.run) ? { state: 'idle', started: true } : own;
}

/** This host's side of the board: it claims the jobs that it has room for, renews them, and gives them up. */
export class Claims {
  /** The job that each key asks for and that has no outcome yet. */
  readonly asked = new Map<string, Job>();
  /** Why the board could not be written. */
  problem: Problem | undefined;
  /** How long a claim lasts without renewal, in milliseconds. */
  readonly lease: number;
  /** Runs whose results are on the remote's branch. */
  private readonly published = new Set<string>();
  /** When each job with another host's paid turns was first seen waiting. */
  private readonly orphans = new Map<string, number>();

  constructor(
    private readonly board: Board,
    private readonly jobs: Jobs,
    private readonly settings: GitSettings,
    /** Whether this process stays, and can wait for a job's own host to take it up again. */
    private readonly isPatient: boolean,
    /** Whether results cannot be published for now. */
    private readonly isStuck: () => boolean,
  ) {
    this.lease = (settings.claimSeconds ?? Math.max(20, 4 * settings.pollSeconds)) * 1000;
  }

  get holdsAny(): boolean {
    return Object.keys(this.board.state.claims).some((run) => this.holds({ run }));
  }

  holds({ run }: Pick<Job, 'run'>, state = this.board.state): boolean {
    const claim = state.claims[run];
    return claim?.host === this.board.host && claim.deadline > Date.now();
  }

  notePublished(run: string): void {
    this.published.add(run);
  }

  private claim(draft: BoardState, job: JobId, deadline: number): void {
    const { host, name } = this.board;
    const calls = { ...draft.claims[job.run]?.calls, [host]: this.jobs.providers.spentHere(job.run).calls };
    draft.claims[job.run] = { host, name, try: job.try, deadline, calls };
  }

  /** The host that paused a job has its recorded turns, so it gets one lease to come back for it. */
  private isFree(job: Job, rival: Claim | undefined, now: number): boolean {
    if (!rival) return true;
    if (!this.orphans.has(job.run)) this.orphans.set(job.run, now);
    const isOwed = this.isPatient && now < (this.orphans.get(job.run) as number) + this.lease;
    return rival.deadline <= now && !(isOwed && rival.calls[rival.host]);
  }

  /** The deadline that one of our claims should have; nothing if it should go. */
  private deadlineOf(run: string, claim: Claim, startable: ReadonlySet<string>, now: number): number | undefined {
    const { state } = this.jobs.stateOf({ run, try: claim.try });
    const left = claim.deadline - now;
    if (state === 'running' || (startable.has(run) && left > 0))
      return left < (this.lease * 2) / 3 ? now + this.lease : claim.deadline;
    if (this.published.has(run) && !isDispatch(run)) return undefined;
    if (left <= 0) return claim.deadline;
    const isUnused = !Object.values(claim.calls).some(Boolean) && !this.jobs.providers.spentHere(run).calls;
    if (state === 'idle' && isUnused && !isDispatch(run)) return undefined;
    if (state === 'idle' || this.published.has(run)) return now - 1;
    // A result that cannot be pushed yet must not be paid for again elsewhere.
    if (this.isStuck()) return left < DAY_MS / 2 ? now + DAY_MS : claim.deadline;
    return Math.min(claim.deadline, now + this.lease);
  }

  private revise(draft: BoardState, takesMore: boolean): void {
    const { board, jobs } = this;
    const now = Date.now();
    const waiting = takesMore ? [...this.asked.values()].filter((job) => jobs.canStart(job)) : [];
    const startable = new Set(waiting.map(({ run }) => run));
    for (const [run, claim] of Object.entries(draft.claims)) {
      const deadline = claim.host === board.host ? this.deadlineOf(run, claim, startable, now) : claim.deadline;
      if (deadline === undefined || (deadline < now - FORGET_MS && !isDispatch(run))) delete draft.claims[run];
      else if (deadline !== claim.deadline) this.claim(draft, { run, try: claim.try }, deadline);
    }
    // Jobs of projects that only this clone knows start without a claim, and get one before they are pushed.
    for (const job of jobs.active)
      if (!this.holds(job, draft) && !((board.rival(job.run, draft)?.deadline ?? 0) > now))
        this.claim(draft, job, now + this.lease);
    let used = jobs.active.length + waiting.filter((job) => this.holds(job, draft)).length;
    for (const job of waiting) {
      const isResumed = draft.claims[job.run]?.host === board.host;
      if (this.holds(job, draft) || !this.isFree(job, board.rival(job.run, draft), now)) continue;
      if (used >= this.settings.jobsPerHost && !isResumed) continue;
      this.claim(draft, job, now + this.lease);
      used++;
    }
    const spent = jobs.providers.spentHere();
    const booked = draft.spent[board.host]?.calls ?? 0;
    if (used === 0 || spent.calls >= booked) board.book(draft, spent, used > 0);
  }

  /** Brings the board in line with this host's jobs. It pushes only if that changes anything. */
  async settle(takesMore: boolean): Promise<void> {
    const result = await this.board.update((draft) => this.revise(draft, takesMore));
    this.problem = isProblem(result) ? result : undefined;
    const asked = new Set([...this.asked.values()].map(({ run }) => run));
    for (const run of this.orphans.keys()) if (!asked.has(run)) this.orphans.delete(run);
    for (const run of this.published) if (!this.holds({ run })) this.published.delete(run);
  }

  /** Pushes a commit together with the claims on its effects, so that no host sees the one without the other. */
  pushWith(effects: readonly Job[], branch: Updates['branch']): Promise<PushResult> {
    return this.board.update((draft) => {
      for (const job of effects) this.claim(draft, job, Date.now() + this.lease);
    }, branch);
  }
}
