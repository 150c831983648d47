import { problemsOf } from '../config/load.js';
import type { Action, Job } from '../core/action.js';
import { oneLine } from '../core/escape.js';
import type { Event } from '../core/events.js';
import { folderOf } from '../core/paths.js';
import { isProblem, messageOf, type Problem, problem } from '../core/problem.js';
import { Committer } from '../repo/commit.js';
import { reach } from '../repo/points.js';
import { Worktree } from '../repo/worktree.js';
import { Feed } from './activity.js';
import { Complaints, problemsIn } from './complaints.js';
import { on } from './dependencies.js';
import { Jobs } from './jobs.js';
import { commitMessage } from './message.js';
import { isAllowedInPause, pauseReason } from './pause.js';
import { type Plan, Planner } from './planner.js';
import type { Scope } from './scope.js';
import { sharedState } from './team/claims.js';
import { type Host, Team } from './team/team.js';
import type { Workspace } from './workspace.js';

/** One pass: take in what changed, decide, commit, start jobs. `Loop` says when. */
export class Engine {
  readonly feed: Feed;
  readonly planner: Planner;
  readonly jobs: Jobs;
  readonly complaints: Complaints;
  /** When keys asked to be decided again. */
  readonly wakes = new Map<string, number>();
  /** Why the last pass could not commit. */
  obstacle: Problem | undefined;
  /** How many decisions all passes have made. */
  decided = 0;
  /** Present with a `git.remote`. */
  team: Team | undefined;
  private teamSettings = '';
  private readonly committer: Committer;
  private touched = new Set<string>();
  private scans: Set<string> | 'all' | undefined = 'all';
  private paused = false;
  private first = true;
  private startBranch: string | null = null;

  constructor(
    readonly workspace: Workspace,
    private readonly scope: Scope,
    private readonly host: Omit<Host, 'isObstructed'>,
  ) {
    this.feed = new Feed(workspace.repository);
    this.planner = new Planner(workspace, scope.isWhole ? 'live' : undefined);
    this.complaints = new Complaints(this.feed);
    this.committer = new Committer(workspace.repository, workspace.tree);
    const onEnd = (key: string, job: Job): void => {
      this.planner.dependencies.invalidate(on.job(job.run));
      this.planner.dependencies.dirty.add(key);
      host.wake();
    };
    this.jobs = new Jobs(workspace, this.feed, onEnd, (job) => this.team?.mayGoOn(job) ?? true);
  }

  get branch(): string | null {
    return this.workspace.setup.config.git.branch ?? this.startBranch;
  }

  /** Whether a pass would have anything to look at. */
  get hasWork(): boolean {
    return this.touched.size > 0 || this.scans !== undefined || this.planner.dependencies.dirty.size > 0;
  }

  touch(path: string): void {
    this.touched.add(path);
  }

  /** Asks for a comparison of what was read with what is there, everywhere or in some folders. */
  scan(folders?: readonly string[]): void {
    this.scans = folders && this.scans !== 'all' ? new Set([...(this.scans ?? []), ...folders]) : 'all';
  }

  covers(key: string, action?: Action): boolean {
    return this.scope.covers(key, this.planner.namesOf(key), action);
  }

  async pass(): Promise<void> {
    try {
      this.obstacle = await this.advance();
    } catch (error) {
      this.planner.dirtyAll();
      const remedy = 'Check disk space, permissions and "git fsck"; it is tried again.';
      this.obstacle = problem(
        'commit_failed',
        null,
        `The repository could not be read or written: ${oneLine(messageOf(error), 400)}`,
        remedy,
      );
    }
    const { workspace, planner } = this;
    this.complaints.note('', () => [
      ...problemsOf(workspace.setup),
      ...(this.obstacle ? [this.obstacle] : planner.strays()),
      ...(this.team?.problem ? [this.team.problem] : []),
    ]);
  }

  private refreshSetup(): void {
    const { workspace, planner, jobs } = this;
    if (workspace.reload()) {
      const { invalid } = workspace.setup;
      if (!this.first)
        this.feed.emit({
          kind: 'daemon',
          message: invalid ? 'the last good configuration stays in force' : 'configuration reloaded',
        });
      jobs.release(() => true);
      planner.dirtyAll();
    }
    const paused = pauseReason(new Worktree(workspace.repository)) !== null;
    if (paused !== this.paused) planner.dirtyAll();
    if (paused) jobs.restrain(() => undefined, new Set());
    this.paused = paused;
  }

  /** With a remote: brings the branch in step with it, and takes in what the other hosts have done. */
  private async catchUp(tip: string | null): Promise<string | null | 'stale'> {
    const { workspace, planner, jobs, committer } = this;
    const { dependencies } = planner;
    const settings = JSON.stringify(workspace.setup.config.git);
    if (settings !== this.teamSettings) {
      const { board } = workspace;
      const host = { ...this.host, isObstructed: () => this.obstacle !== undefined };
      this.team?.close();
      this.team = board && new Team(workspace, board, committer, jobs, this.branch as string, host);
      this.teamSettings = settings;
    }
    const { team } = this;
    if (!team) return tip;
    const news = await team.catchUp(tip);
    if (news === 'stale') return news;
    for (const run of news.runs) dependencies.invalidate(on.job(run));
    for (const key of [...team.withheld, ...jobs.release(() => news.refunded)]) dependencies.dirty.add(key);
    team.withheld.clear();
    return news.tip;
  }

  private takeIn(moved: readonly string[] | undefined): void {
    const { planner, touched, scans } = this;
    const { dirty } = planner.dependencies;
    [this.touched, this.scans] = [new Set(), undefined];
    if (!moved) planner.dirtyAll();
    const events: Event[] = planner.touch([...touched, ...(moved ?? [])]);
    // A checkout also makes and removes folders, which no changed path names.
    if (scans || moved?.length !== 0)
      events.push(...planner.scan(scans === 'all' || moved?.length !== 0 ? undefined : scans));
    if (!this.first && events.filter(({ name }) => this.scope.add(name)).length > 0) planner.dirtyAll();
    this.first = false;
    const now = Date.now();
    for (const [key, time] of this.wakes) if (time <= now) dirty.add(key);
    for (const key of this.jobs.release((_, until) => until <= now)) dirty.add(key);
  }

  private async advance(): Promise<Problem | undefined> {
    const { workspace, planner, jobs, committer } = this;
    const { repository, tree } = workspace;
    await committer.recover();
    await repository.refreshSettings();
    const head = await repository.head();
    this.startBranch ??= head.branch;
    this.refreshSetup();
    const obstacle = repository.obstacle(head, this.branch) ?? repository.lockedIndex();
    if (obstacle) return obstacle;
    this.obstacle = undefined;
    const tip = await this.catchUp(head.tip);
    if (tip === 'stale') return void this.scan();
    this.takeIn(await tree.moveTo(tip));
    const { team } = this;

    const aborted = new Set<string>();
    const plan = await planner.settle({
      job: (job) => sharedState(team?.board, job, jobs.stateOf(job)),
      takes: (key, change, snapshot, abort) => {
        if ((this.paused && !isAllowedInPause(change)) || !this.covers(key, change)) return false;
        if (team && !team.takes(key, change, snapshot)) return false;
        this.scope.follow(change);
        if (abort) aborted.add(key);
        return true;
      },
    });
    this.decided += plan.keys.size;
    const result = plan.changes.length > 0 ? await this.commit(plan) : await this.confirm(plan, tip);
    if (result) {
      for (const key of plan.keys) planner.dependencies.dirty.add(key);
      this.scan();
      return result === 'stale' ? undefined : result;
    }
    jobs.restrain((key) => (this.paused ? undefined : planner.decisions.get(key)), aborted);
    for (const key of plan.keys) this.attend(key);
    for (const key of (await team?.claimJobs()) ?? []) planner.dependencies.dirty.add(key);
    return undefined;
  }

  /** Paid work must not start on what a checkout had half replaced while it was being read. */
  private async confirm({ keys }: Plan, tip: string | null): Promise<'stale' | undefined> {
    const { repository } = this.workspace;
    if (![...keys].some((key) => this.planner.decisions.get(key)?.action?.kind === 'job')) return undefined;
    return (await repository.isAtRest(this.branch, tip)) && !repository.lockedIndex() ? undefined : 'stale';
  }

  private async commit({ snapshot, changes }: Plan): Promise<'stale' | Problem | undefined> {
    const { feed, jobs, team } = this;
    const entries = snapshot.entries();
    const made = changes.map(({ change }) => change);
    const result = await this.committer.commit({
      branch: this.branch as string,
      entries,
      message: commitMessage(made, team?.board.host),
      rules: snapshot.rules,
      hooks: this.workspace.setup.config.git.hooks,
      publish: team?.publisher(made),
    });
    if (result === 'stale' || isProblem(result)) return result;
    reach('commit:done');
    team?.committed(
      this.workspace.tree.tip,
      changes.flatMap(({ key, change }) => (change.trigger === 'job' ? key : [])),
    );
    for (const { path } of entries) {
      this.touched.add(path);
      // The folders that this commit made were missing when they were read.
      for (let folder = folderOf(path); !snapshot.worktree.look(folder).stats; folder = folderOf(folder))
        this.touched.add(folder);
    }
    const keys = new Set(changes.map(({ key }) => key));
    jobs.release((key) => keys.has(key));
    for (const { key, change } of changes) {
      const { subject, summary, phase, trigger, effect } = change;
      feed.emit({ kind: 'transition', subject, message: summary, commit: result.commit, phase, trigger });
      for (const notice of change.notices ?? []) feed.emit({ kind: 'notice', subject, notice, message: notice.title });
      if (effect) this.start(key, effect, true);
    }
    return undefined;
  }

  private start(key: string, job: Job, isEffect = false): void {
    this.team?.noteStart(key, job);
    this.jobs.start(key, job, isEffect);
  }

  private attend(key: string): void {
    const { decisions } = this.planner;
    const decision = decisions.get(key);
    const action = decision?.action;
    const job =
      action?.kind === 'job' && !this.paused && this.scope.startsJobs && this.covers(key, action) ? action : undefined;
    if ((this.team?.admits(key, job) ?? true) && job) this.start(key, job);
    if (decision?.wakeAt) this.wakes.set(key, decision.wakeAt);
    else this.wakes.delete(key);
    if (this.covers(key)) this.complaints.note(key, () => problemsIn(decisions.get(key)));
  }
}
