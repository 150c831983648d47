import type { Change, Job } from '../../core/action.js';
import { projectPaths, runPaths } from '../../core/paths.js';
import { isProblem, type Problem } from '../../core/problem.js';
import type { CommitRequest, Committer } from '../../repo/commit.js';
import type { Jobs } from '../jobs.js';
import { isAllowedInPause } from '../pause.js';
import type { Snapshot } from '../snapshot.js';
import type { Workspace } from '../workspace.js';
import type { Board } from './board.js';
import { Claims } from './claims.js';
import { isMerged } from './merge.js';
import { Sync } from './sync.js';

/** Their numbers are unique only if they are taken in a commit that reaches the remote first. */
const NUMBERED = /(^|\/)\.autopus\/brainstorms\//;

/** What a team needs of the process that it is in. */
export interface Host {
  /** True for a daemon. */
  readonly stays: boolean;
  /** Whether git is keeping the loop from committing. */
  isObstructed(): boolean;
  wake(): void;
}

/** One of the hosts that share a remote: what it may commit and run, and when it talks to the others. */
export class Team {
  readonly sync: Sync;
  readonly claims: Claims;
  /** The keys whose change or job waits for the remote. */
  readonly withheld = new Set<string>();
  private invalidBoard: Problem | undefined;
  /** Claims that are known to be older than our view of the branch, so that their jobs are still wanted. */
  private readonly confirmed = new Set<string>();
  /** The run that each key last started here, and the runs whose results are committed but perhaps not pushed. */
  private readonly started = new Map<string, string>();
  private readonly recorded = new Set<string>();
  private rivals = new Set<string>();
  private lastCalls = 0;
  /** Whether every change of this pass so far was local. */
  private allLocal = true;
  private readonly timers: NodeJS.Timeout[];

  constructor(
    private readonly workspace: Workspace,
    readonly board: Board,
    committer: Committer,
    private readonly jobs: Jobs,
    readonly branch: string,
    private readonly host: Host,
  ) {
    const settings = workspace.setup.config.git;
    const claims = new Claims(board, jobs, settings, host.stays, () => !!this.sync.problem || host.isObstructed());
    this.claims = claims;
    this.sync = new Sync(workspace.repository, committer, board.remote, branch, () => claims.settle(false));
    // Beside the loop, which may be waiting for a person's rebase while jobs go on.
    const renew = (): unknown =>
      (jobs.isBusy || claims.holdsAny) && claims.settle(this.takesJobs).catch(() => undefined);
    this.timers = [setInterval(() => this.poll(), settings.pollSeconds * 1000), setInterval(renew, claims.lease / 6)];
  }

  /** Whether the branch has all that the remote's has, and results have a way back. */
  private get takesJobs(): boolean {
    const { problem } = this.sync;
    return !this.host.isObstructed() && (!problem || problem.code === 'unpushed_commits');
  }

  /** Why commits or claims do not reach the remote. */
  get problem(): Problem | undefined {
    return this.sync.problem ?? this.invalidBoard ?? this.claims.problem;
  }

  /** Fetches beside the loop, and then wakes it. */
  poll(): void {
    const fetched = this.board.remote.fetch().catch(() => undefined);
    void fetched.then(() => {
      this.sync.retry();
      this.host.wake();
    });
  }

  /**
   * Brings the branch in step. Gives its tip, the runs that other hosts have taken or let go of,
   * and whether they have handed back part of the day's budget.
   */
  async catchUp(start: string | null): Promise<{ tip: string | null; runs: string[]; refunded: boolean } | 'stale'> {
    const { board } = this;
    this.allLocal = true;
    const tip = await this.sync.reconcile(start);
    if (tip === 'stale') return tip;
    this.invalidBoard = await board.load();
    const before = this.rivals;
    const live = Object.keys(board.state.claims).filter((run) => (board.rival(run)?.deadline ?? 0) > Date.now());
    this.rivals = new Set(live);
    const { calls } = board.elsewhere();
    const refunded = calls < this.lastCalls;
    this.lastCalls = calls;
    return { tip, refunded, runs: [...live.filter((run) => !before.delete(run)), ...before] };
  }

  /** Whether only this clone has heard of a project or run. */
  private isPrivate(subject: string): boolean {
    const { ours, theirs } = this.sync.divergence;
    const paths = [projectPaths.state(subject), runPaths.state(subject)];
    return paths.some((path) => ours.get(path)?.oldId === null && !theirs.has(path));
  }

  /**
   * Whether no other host can be making the same change: it rests on something that only this clone has.
   * Such a change may be committed apart from the remote, and pushed later.
   */
  private isLocal(change: Change, snapshot: Snapshot): boolean {
    const { divergence, inDoubt } = this.sync;
    // That this clone has added to a file which every host adds to says nothing about who else knows of the change.
    const paths = change.edits.map(({ path }) => path).filter((path) => !isMerged(path));
    if (paths.some((path) => divergence.theirs.has(path) || NUMBERED.test(path))) return false;
    if (this.sync.problem && paths.some((path) => Object.hasOwn(inDoubt, path))) return false;
    if (change.effect) return this.isPrivate(change.subject);
    // Claims still reach the remote while it is only the user's own commits that hold the branch back.
    if (change.trigger === 'job' && this.sync.problem?.code === 'unpushed_commits') return true;
    return isAllowedInPause(change) || paths.some((path) => divergence.ours.has(path) || snapshot.isUnsaved(path));
  }

  takes(key: string, change: Change, snapshot: Snapshot): boolean {
    const isLocal = this.isLocal(change, snapshot);
    const takes = isLocal || !this.sync.problem;
    if (takes) this.allLocal &&= isLocal;
    else this.withheld.add(key);
    return takes;
  }

  /** How a commit of these changes reaches the remote; nothing while the two are apart. */
  publisher(changes: readonly Change[]): CommitRequest['publish'] {
    if (this.sync.problem) return undefined;
    const effects = changes.flatMap(({ effect }) => effect ?? []);
    return async (commit, consumed) => {
      const result = await this.sync.publish(
        (branch) => (effects.length > 0 ? this.claims.pushWith(effects, branch) : this.board.remote.push({ branch })),
        this.workspace.tree.tip,
        { commit, consumed },
      );
      // A push that was cut off may have arrived, so it is this very commit that must be kept.
      return result === 'pushed' ? 'published' : isProblem(result) && this.allLocal ? 'kept' : 'dropped';
    };
  }

  /** Takes note of a commit of ours, and of the keys whose jobs' results it holds. */
  committed(tip: string | null, keys: readonly string[]): void {
    this.sync.committed(tip);
    for (const key of keys) {
      const run = this.started.get(key);
      if (run) this.recorded.add(run);
      this.started.delete(key);
    }
  }

  /** Takes note of the job that a key asks for, if any. Says whether it may start here now. */
  admits(key: string, job: Job | undefined): boolean {
    const { asked } = this.claims;
    if (job) asked.set(key, job);
    else asked.delete(key);
    if (!job) return false;
    const isClaimed = this.takesJobs && this.claims.holds(job) && this.confirmed.has(job.run);
    return isClaimed || (!!this.sync.problem && this.isPrivate(job.subject));
  }

  noteStart(key: string, { run }: Job): void {
    this.started.set(key, run);
  }

  /** Whether a running job may make more calls. */
  mayGoOn(job: Job): boolean {
    const claim = this.board.state.claims[job.run];
    return !claim || this.claims.holds(job) || this.isPrivate(job.subject);
  }

  /** Claims what there is room for. Gives the keys that may now start, if the branch still asks for their jobs. */
  async claimJobs(): Promise<string[]> {
    const { claims, confirmed, recorded, takesJobs } = this;
    const { remote } = this.board;
    if (this.workspace.tree.tip === remote.tips?.branch)
      for (const run of recorded) if (recorded.delete(run)) claims.notePublished(run);
    await claims.settle(takesJobs);
    for (const run of confirmed) if (!claims.holds({ run })) confirmed.delete(run);
    const asked = [...claims.asked].filter(([, job]) => this.jobs.canStart(job));
    if (!takesJobs || claims.problem) for (const [key] of asked) this.withheld.add(key);
    const won = asked.filter(([, job]) => takesJobs && claims.holds(job) && !confirmed.has(job.run));
    if (won.length === 0) return [];
    // Another host may have finished the job and let go of it since the branch was last fetched.
    await remote.fetch();
    if (!remote.unreachable) for (const [, { run }] of won) confirmed.add(run);
    return won.map(([key]) => key);
  }

  close(): void {
    for (const timer of this.timers) clearInterval(timer);
  }
}
