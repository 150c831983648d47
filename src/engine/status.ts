import { setTimeout as sleep } from 'node:timers/promises';
import { problemsOf } from '../config/load.js';
import type { Config } from '../config/schema.js';
import type { Action } from '../core/action.js';
import { type Problem, problem } from '../core/problem.js';
import type { ProjectReport, Report, RunReport, ScheduleReport } from '../core/report.js';
import type { View } from '../core/view.js';
import { type Holder, lockHolder } from '../repo/lock.js';
import { Transaction } from '../repo/transaction.js';
import { isAllowedInPause, pauseReason } from './pause.js';
import { type Plan, Planner, type Planning } from './planner.js';
import { readRuntime } from './runtime.js';
import { sharedState } from './team/claims.js';
import type { Workspace } from './workspace.js';

export interface Status {
  readonly version: 1;
  readonly daemon: {
    /** True once the first scan is over and the watchers are up. */
    readonly running: boolean;
    /** Why everything is paused. */
    readonly paused: string | null;
    readonly pid: number | null;
    readonly branch: string | null;
    /** Why nothing can be committed; it is also among the problems. */
    readonly waiting: Problem | null;
    /** Why commits do not reach `git.remote`; it is also among the problems. */
    readonly remote: Problem | null;
  };
  readonly projects: readonly ProjectReport[];
  readonly runs: readonly RunReport[];
  readonly schedules: readonly ScheduleReport[];
  /** Those that belong to no project or run. */
  readonly problems: readonly Problem[];
}

/** The repository as the engine would find it, read without the lock and without changing anything. */
export interface Inspection {
  readonly status: Status;
  readonly planner: Planner;
  readonly plan: Plan;
  readonly holder: Holder | undefined;
  /** The keys whose change or job waits for the remote. */
  readonly withheld: ReadonlySet<string>;
  view(): View<Config>;
}

const TORN_READS = 20;

function ignoredFiles({ tree }: Workspace, plan: Plan): Problem[] {
  const paths = [...tree.ignored.keys()].filter((path) => plan.snapshot.exists(path));
  const remedy = 'Nothing, if that is meant. To share it with other clones, take it out of .gitignore and commit it.';
  const more = paths.length > 20 ? ` The same goes for ${paths.length - 20} more.` : '';
  return paths
    .slice(0, 20)
    .map((path, index) =>
      problem(
        'ignored_file',
        path,
        `git ignores it, so it was written but not committed.${index === 19 ? more : ''}`,
        remedy,
      ),
    );
}

interface InspectOptions {
  /** Lays changes over the snapshot as a pass would, which shows what follows from them. */
  readonly ahead?: boolean;
  /** The planner of a loop that has just stopped, so that only what has changed since is decided again. */
  readonly after?: Planner;
  readonly tries?: number;
}

export async function inspect(
  workspace: Workspace,
  { ahead = false, after, tries = TORN_READS }: InspectOptions = {},
): Promise<Inspection> {
  const { repository, tree, records } = workspace;
  const transaction = new Transaction(repository);
  const holder = lockHolder(repository);
  const isCommitting = (): boolean => holder !== undefined && transaction.isUnfinished;
  for (let wait = 0; wait < 200 && isCommitting(); wait++) await sleep(5);
  const reloaded = workspace.reload();
  const head = await repository.head();
  const moved = await tree.moveTo(head.tip);
  tree.forgetIgnored();
  const isCurrent = after && !reloaded && !holder && moved?.length === 0;
  const planner = isCurrent ? after : new Planner(workspace, ahead ? 'dry' : undefined);
  planner.scan();
  const paused = pauseReason(planner.worktree());
  const { board } = workspace;
  board?.recall();
  const job: Planning['job'] = (asked) => sharedState(board, asked, records.stateOf(asked, holder !== undefined));
  const plan = await planner.settle({
    job,
    takes: (_key, change) => ahead && (paused === null || isAllowedInPause(change)),
  });
  if (holder && tries > 0 && (isCommitting() || (await repository.head()).tip !== head.tip))
    return inspect(workspace, { ahead, tries: tries >> 1 });

  const runtime = readRuntime(repository);
  const live = holder && runtime?.pid === holder.pid ? runtime : undefined;
  const branch = workspace.setup.config.git.branch ?? live?.branch ?? head.branch;
  const decisions = [...planner.decisions.values()];
  const failure =
    plan.changes.length > 0 || decisions.some(({ action }) => action?.kind === 'change') ? runtime?.failure : undefined;
  const waiting =
    repository.obstacle(head, branch) ??
    (transaction.holdsLock ? undefined : repository.lockedIndex()) ??
    failure ??
    null;
  const remote = (board && runtime?.remote) ?? null;
  const withheld = new Set(remote ? runtime?.withheld : []);
  const explain = (key: string, report: Report, action?: Action): Report => {
    if (report.state !== 'running') return report;
    if (paused !== null)
      return {
        ...report,
        state: 'paused',
        waiting_for: `everything to be resumed (${paused})`,
        next: 'kickoff resume',
      };
    if (waiting) return { ...report, waiting_for: `git: ${waiting.message}` };
    if (remote && withheld.has(key))
      return { ...report, state: 'waiting', waiting_for: `the remote: ${remote.message}` };
    const rival = action?.kind === 'job' ? board?.rival(action.run) : undefined;
    if (rival && rival.deadline > Date.now())
      return { ...report, waiting_for: `${report.waiting_for}, at ${rival.name}` };
    return holder ? report : { ...report, next: 'kickoff run --once' };
  };
  const reports = [...planner.decisions].flatMap(([key, { report, action }]) =>
    report ? [explain(key, report, action)] : [],
  );
  const status: Status = {
    version: 1,
    daemon: {
      running: holder?.role === 'daemon' && live?.ready === true,
      paused,
      pid: holder?.pid ?? null,
      branch,
      waiting,
      remote,
    },
    projects: reports.filter((report) => 'project' in report),
    runs: reports.filter((report) => 'run' in report),
    schedules: decisions.flatMap(({ schedule }) => schedule ?? []),
    problems: [
      ...[waiting, remote].filter((one) => one !== null),
      ...(live?.problems ?? []),
      ...problemsOf(workspace.setup),
      ...decisions.flatMap(({ problems }) => problems ?? []),
      ...(ahead ? [] : planner.strays()),
      ...ignoredFiles(workspace, plan),
    ],
  };
  return { status, planner, plan, holder, withheld, view: () => planner.view(job) };
}

export async function readStatus(workspace: Workspace): Promise<Status> {
  return (await inspect(workspace)).status;
}

/** `kickoff run --dry-run`: the changes that a pass would commit, then the jobs that it would start. */
export async function nextActions(workspace: Workspace): Promise<{ actions: Action[]; status: Status }> {
  const { plan, planner, status } = await inspect(workspace, { ahead: true });
  const changes = plan.changes.map(({ change }) => change);
  const jobs = [...planner.decisions.values()].flatMap(({ action }) =>
    action?.kind === 'job' && status.daemon.paused === null ? [action] : [],
  );
  return { actions: [...changes, ...changes.flatMap(({ effect }) => effect ?? []), ...jobs], status };
}
