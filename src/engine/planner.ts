import type { Config } from '../config/schema.js';
import type { Change, JobState } from '../core/action.js';
import { oneLine } from '../core/escape.js';
import { addressOf, type Event, eventOf, inboxOf } from '../core/events.js';
import { fold } from '../core/names.js';
import { EVENT_FOLDERS, folderOf } from '../core/paths.js';
import { isProblem, messageOf, type Problem, problem } from '../core/problem.js';
import type { View } from '../core/view.js';
import type { Decision } from '../core/workflow.js';
import { stampOf, statOf } from '../repo/files.js';
import { Worktree } from '../repo/worktree.js';
import { resolveChange, Screen } from './apply.js';
import { problemsIn } from './complaints.js';
import { Dependencies, on } from './dependencies.js';
import { Inbox, isEventPath } from './inbox.js';
import { idOf, type JobId } from './job-records.js';
import { Snapshot } from './snapshot.js';
import { Surveyor } from './surveyor.js';
import { type Pass, viewFor } from './tracked-view.js';
import { WORKFLOWS, workflowOf } from './workflows.js';
import type { Workspace } from './workspace.js';

export interface Plan {
  readonly snapshot: Snapshot;
  readonly screen: Screen;
  /** The changes laid over the snapshot, in order, with the keys that made them. */
  readonly changes: { readonly key: string; readonly change: Change }[];
  /** Every key that was decided or dropped. */
  readonly keys: Set<string>;
}

export interface Planning {
  job(job: JobId): JobState;
  /** Whether to lay a change over the snapshot and decide on. Otherwise it stays in its key's decision. */
  takes(key: string, change: Change, snapshot: Snapshot, abort?: boolean): boolean;
}

const MOST_CHANGES_OF_A_KEY = 100;

function fault(key: string, cause: string): Problem {
  return problem(
    'internal_error',
    null,
    `Deciding ${key} failed: ${oneLine(cause, 300)}`,
    'Check any templates in memory/templates; otherwise report this as a bug.',
  );
}

function withProblem({ report, problems = [], wakeAt }: Decision, cause: Problem): Decision {
  if (!report) return { wakeAt, problems: [...problems, cause] };
  return {
    wakeAt,
    problems,
    report: {
      ...report,
      state: 'waiting',
      waiting_for: 'a problem to be fixed',
      problems: [cause, ...report.problems],
    },
  };
}

/** Decides dirty keys until they settle. It reads and never writes, so `status` and `--dry-run` are the same code. */
export class Planner {
  readonly dependencies = new Dependencies();
  readonly inbox = new Inbox();
  /** The latest for each key. */
  readonly decisions = new Map<string, Decision>();
  private readonly rosters = new Map<string, Set<string>>();
  private readonly names = new Map<string, readonly string[]>();
  private readonly owners = new Map<string, string[]>();
  private readonly surveyor: Surveyor | undefined;

  /** `survey` lets keys look at every document; a `dry` one leaves no trace. */
  constructor(
    private readonly workspace: Workspace,
    survey?: 'live' | 'dry',
  ) {
    this.surveyor = survey && new Surveyor(workspace, this.dependencies, survey === 'live');
    this.dirtyAll();
  }

  dirtyAll(): void {
    for (const key of [...WORKFLOWS.map(({ name }) => `${name}:`), ...this.decisions.keys()])
      this.dependencies.dirty.add(key);
  }

  worktree(): Worktree {
    return new Worktree(this.workspace.repository);
  }

  namesOf(key: string): readonly string[] {
    return this.names.get(key) ?? [];
  }

  private announce(events: Event[]): Event[] {
    for (const event of events) this.dependencies.invalidate(on.events(addressOf(event)));
    return events;
  }

  /** Takes note that paths may have changed. Gives the events that came or went. */
  touch(paths: Iterable<string>): Event[] {
    const worktree = this.worktree();
    const events: Event[] = [];
    for (const path of paths) {
      this.dependencies.invalidate(path);
      this.dependencies.invalidate(folderOf(path));
      this.surveyor?.touch([path]);
      const event = this.inbox.touch(path, worktree);
      if (event) events.push(event);
      if (EVENT_FOLDERS.some((folder) => `${folder}/`.startsWith(`${path}/`)))
        events.push(...this.inbox.scan(worktree));
    }
    return this.announce(events);
  }

  /** Looks for changes that no notification told of, everywhere or in some folders. Gives the events that came or went. */
  scan(within?: ReadonlySet<string>): Event[] {
    const { repository } = this.workspace;
    this.dependencies.scan((path) => stampOf(statOf(repository.path(path))), within);
    // A file system that is mounted writable again changes no stamp.
    for (const [key, decision] of within ? [] : this.decisions)
      if (problemsIn(decision).some(({ code }) => code === 'read_only')) this.dependencies.dirty.add(key);
    this.surveyor?.touch(within);
    return this.announce(this.inbox.scan(this.worktree()));
  }

  /** The problems of events that are for nobody, and of event folders that cannot be read. */
  strays(): Problem[] {
    const worktree = this.worktree();
    // A marker that comes with its project's request is early, not stray.
    const requested = new Set(this.inbox.at(inboxOf('kickoff')).map(({ name }) => fold(name)));
    const addresses = [...this.inbox.addresses()].filter(
      (address) => !address.startsWith(':') && !this.owners.has(address) && !requested.has(address),
    );
    const unknown = ({ path, name }: Event): Problem =>
      problem(
        'unknown_task',
        path,
        `No project, task or run is named "${name}".`,
        'Rename or delete the file; "kickoff status" lists the names.',
      );
    return [
      ...EVENT_FOLDERS.flatMap((folder) => worktree.look(folder).refusal ?? []),
      ...addresses.flatMap((address) => this.inbox.at(address).map(unknown)),
    ];
  }

  private rename(key: string, names: readonly string[]): void {
    const before = this.namesOf(key);
    for (const name of new Set([...before, ...names])) {
      if (before.includes(name) && names.includes(name)) continue;
      const owners = [
        ...(this.owners.get(name) ?? []).filter((owner) => owner !== key),
        ...(names.includes(name) ? [key] : []),
      ];
      if (owners.length > 0) this.owners.set(name, owners);
      else this.owners.delete(name);
      this.dependencies.invalidate(on.owners(name));
    }
    if (names.length > 0) this.names.set(key, names);
    else this.names.delete(key);
  }

  private async listKeys(roster: string, pass: Pass, plan: Plan): Promise<void> {
    const { dependencies } = this;
    dependencies.forget(roster);
    const before = this.rosters.get(roster) ?? new Set();
    const keys = new Set((await workflowOf(roster).workflow.keys(viewFor(roster, pass))).map((own) => roster + own));
    this.rosters.set(roster, keys);
    plan.keys.add(roster);
    for (const key of keys) if (!before.has(key)) dependencies.dirty.add(key);
    for (const key of before) {
      if (keys.has(key)) continue;
      this.rename(key, []);
      dependencies.forget(key);
      this.decisions.delete(key);
      plan.keys.add(key);
    }
  }

  private isListed(key: string): boolean {
    return this.rosters.get(key.slice(0, key.indexOf(':') + 1))?.has(key) ?? false;
  }

  private async decide(key: string, view: View<Config>, plan: Plan, takes: Planning['takes']): Promise<Decision> {
    const { workflow, own } = workflowOf(key);
    const decision = await workflow.step(own, view);
    const change = decision.action;
    if (change?.kind !== 'change') return decision;
    // Whatever stops a change, a secret or a folder's permissions, is something that the key waits on.
    for (const { path } of change.edits) view.exists(path);
    const resolution = await resolveChange(change, plan.snapshot, plan.screen);
    if (isProblem(resolution)) {
      if (resolution.path) view.exists(resolution.path);
      return withProblem(decision, resolution);
    }
    if (!takes(key, change, plan.snapshot, decision.abort)) return decision;
    this.dependencies.forget(key);
    this.dependencies.dirty.add(key);
    plan.changes.push({ key, change });
    for (const [path, version] of resolution) {
      for (const touched of plan.snapshot.put(path, version)) this.dependencies.invalidate(touched);
      const event = isEventPath(path) ? eventOf(path) : undefined;
      if (event) this.announce([event]);
    }
    return decision;
  }

  private pass(snapshot: Snapshot, job: Planning['job']): Pass {
    const { workspace, dependencies, surveyor } = this;
    const owners = (name: string): string[] => this.owners.get(name) ?? [];
    return { workspace, snapshot, dependencies, surveyor, now: new Date(), owners, job };
  }

  /** A view for a reader outside the loop. */
  view(job: Planning['job']): View<Config> {
    return viewFor('', {
      ...this.pass(new Snapshot(this.workspace, this.inbox), job),
      dependencies: new Dependencies(),
    });
  }

  /** Decides again after a secret was found, and without the changes of a key that never settles and would commit for ever. */
  async settle(planning: Planning): Promise<Plan> {
    const [restless, screen] = [new Set<string>(), new Screen()];
    for (let known = 0; ; known = restless.size) {
      const plan = await this.settleWithout(restless, screen, planning);
      if ((await screen.passes()) && restless.size === known) return plan;
      for (const key of plan.keys) this.dependencies.dirty.add(key);
    }
  }

  private async settleWithout(restless: Set<string>, screen: Screen, { job, takes }: Planning): Promise<Plan> {
    const { dependencies } = this;
    const { dirty } = dependencies;
    const plan: Plan = { snapshot: new Snapshot(this.workspace, this.inbox), screen, changes: [], keys: new Set() };
    const effects = new Set<string>();
    const counts = new Map<string, number>();
    const pass = this.pass(plan.snapshot, (asked) => (effects.has(idOf(asked)) ? { state: 'running' } : job(asked)));
    const counting: Planning['takes'] = (key, change, ...rest) => {
      if (!takes(key, change, ...rest)) return false;
      counts.set(key, (counts.get(key) ?? 0) + 1);
      if ((counts.get(key) ?? 0) > MOST_CHANGES_OF_A_KEY) restless.add(key);
      if (restless.has(key)) throw new Error(`it does not settle (${change.summary}).`);
      if (change.effect) effects.add(idOf(change.effect));
      return true;
    };
    while (dirty.size > 0) {
      for (const key of [...dirty]) if (key.endsWith(':') && dirty.delete(key)) await this.listKeys(key, pass, plan);
      const batch = [...dirty].filter((key) => !key.endsWith(':') && dirty.delete(key) && this.isListed(key));
      // Every name is known before any key is decided, so the order of keys does not matter.
      for (const key of batch) {
        const { workflow, own } = workflowOf(key);
        dependencies.forget(key);
        const names = await Promise.resolve(workflow.names?.(own, viewFor(key, pass))).catch(() => this.namesOf(key));
        this.rename(key, (names ?? []).map(fold));
      }
      for (const key of batch) {
        dirty.delete(key);
        plan.keys.add(key);
        const failed = (error: unknown): Decision =>
          withProblem({ report: this.decisions.get(key)?.report }, fault(key, messageOf(error)));
        this.decisions.set(key, await this.decide(key, viewFor(key, pass), plan, counting).catch(failed));
      }
    }
    return plan;
  }
}
