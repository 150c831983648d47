import { basename } from 'node:path';
import pLimit from 'p-limit';
import { WATCHED_ROOTS } from '../core/paths.js';
import { type Activity, followActivity } from '../engine/activity.js';
import { nameOf } from '../engine/reports.js';
import { readRuntime } from '../engine/runtime.js';
import { type Inspection, inspect, type Status } from '../engine/status.js';
import type { Workspace } from '../engine/workspace.js';
import { openProviders, type Providers } from '../providers/panel.js';
import { lockHolder } from '../repo/lock.js';
import { startPulse } from '../triggers/pulse.js';
import { Watcher } from '../triggers/watch.js';
import type { Overview, Update } from './protocol.js';
import { LiveTurns } from './turns.js';

interface Reader {
  send(update: Update): void;
  /** What it has been sent, as JSON. */
  overview?: string;
  reports: ReadonlyMap<string, string>;
}

const BEAT_MS = 500;
const LEAST_PAUSE_MS = 40;

/**
 * Keeps the status current for open pages. It reads again only when something that the last reading depended on has
 * changed, and only while somebody looks.
 */
export class Monitor {
  private readonly readers = new Set<Reader>();
  private readonly oneAtATime = pLimit(1);
  private readonly turns = new LiveTurns();
  private readonly watched = new Set<string>();
  private readonly providers: Providers;
  private readonly watcher: Watcher;
  private readonly news: () => Activity[];
  private readonly stopPulse: () => void;
  private inspection: Inspection | undefined;
  private touched = new Set<string>();
  private stale = true;
  private wakeAt = Number.POSITIVE_INFINITY;
  private signs = '';
  private revision = 0;
  private timer: NodeJS.Timeout | undefined;
  private restsUntil = 0;

  constructor(
    private readonly workspace: Workspace,
    private readonly onFault: (error: unknown) => void,
  ) {
    const { repository } = workspace;
    this.providers = openProviders(repository);
    this.news = followActivity(repository);
    this.watcher = new Watcher(repository, { touched: (path) => this.touch(path), degraded: () => undefined });
    const scanMs = (): number => Math.max(10_000, (this.inspection?.planner.decisions.size ?? 0) * 30);
    this.stopPulse = startPulse(
      repository,
      () => this.inspection?.status.daemon.branch ?? null,
      { beatMs: BEAT_MS, scanMs },
      {
        beat: () => this.beat(),
        moved: () => {
          this.revision++;
          this.stale = true;
        },
        scan: () => void (this.readers.size > 0 && this.status().then(() => this.schedule(), onFault)),
      },
    );
  }

  private touch(path: string): void {
    if (WATCHED_ROOTS.some((root) => path.startsWith(root))) this.revision++;
    if (this.readers.size === 0) return;
    this.touched.add(path);
    this.schedule();
  }

  /** Whatever bears on the status and is no file in the work tree. */
  private readSigns(): string {
    const { repository } = this.workspace;
    const busy = repository.obstacle({ branch: 'any', tip: null }, 'any') ?? repository.lockedIndex();
    return JSON.stringify([lockHolder(repository)?.pid, readRuntime(repository), busy?.code]);
  }

  private takeNews(): boolean {
    const activities = this.news();
    for (const activity of activities) this.turns.take(activity);
    this.stale ||= activities.some(({ kind }) => kind !== 'turn');
    return activities.length > 0;
  }

  private isOutdated(): boolean {
    return this.stale || Date.now() >= this.wakeAt || this.workspace.isStale || this.readSigns() !== this.signs;
  }

  /** Looks for news now, rather than at the next beat. */
  beat(): void {
    const hasNews = this.takeNews();
    if (this.readers.size > 0 && (hasNews || this.isOutdated())) this.schedule();
  }

  /** Has changes in some folders told of. */
  watch(folders: readonly string[]): void {
    this.watcher.add(folders);
  }

  private async read(): Promise<Inspection> {
    const started = Date.now();
    this.signs = this.readSigns();
    this.stale = false;
    const inspection = await inspect(this.workspace).catch((error: unknown) => {
      [this.stale, this.restsUntil] = [true, Date.now() + 5000];
      throw error;
    });
    const { planner } = inspection;
    const folders = planner.dependencies.takeNewFolders().filter((folder) => !this.watched.has(folder));
    for (const folder of folders) this.watched.add(folder);
    this.watch(folders);
    // They were read before they were watched.
    if (folders.length > 0) planner.scan(new Set(folders));
    this.stale ||= planner.dependencies.dirty.size > 0;
    this.wakeAt = [...planner.decisions.values()].reduce(
      (first, { wakeAt = 0 }) => (wakeAt > started ? Math.min(first, wakeAt) : first),
      Number.POSITIVE_INFINITY,
    );
    if (!inspection.holder) this.turns.clear();
    // However busy the repository is, reading it takes at most half of a core.
    this.restsUntil = 2 * Date.now() - started;
    this.inspection = inspection;
    return inspection;
  }

  private current(scans: boolean): Promise<Status> {
    return this.oneAtATime(async () => {
      const { inspection, touched } = this;
      this.touched = new Set();
      this.takeNews();
      if (!inspection || this.isOutdated()) return (await this.read()).status;
      const { planner } = inspection;
      const events = [...planner.touch(touched), ...(scans ? planner.scan() : [])];
      if (events.length + planner.dependencies.dirty.size === 0) return inspection.status;
      return (await this.read()).status;
    });
  }

  /** The status now, whether or not every change was told of. */
  status(): Promise<Status> {
    return this.current(true);
  }

  /** The status that open pages have. */
  async lastStatus(): Promise<Status> {
    return this.readers.size > 0 && this.inspection ? this.inspection.status : this.status();
  }

  overview({ daemon, problems, schedules }: Status): Overview {
    const { repository, setup } = this.workspace;
    const cooling = this.providers.health();
    return {
      repository: basename(repository.root),
      daemon,
      problems,
      schedules,
      spent: this.providers.spending(),
      budget: setup.config.budget,
      providers: Object.entries(setup.config.providers).map(([name, { kind }]) => {
        const found = cooling.find(({ provider }) => provider === name);
        return { name, kind, cooling: found ? { until: found.until, why: found.why } : null };
      }),
      turns: this.turns.all(),
      revision: this.revision,
    };
  }

  private schedule(): void {
    this.timer ??= setTimeout(
      () => {
        this.timer = undefined;
        if (this.readers.size === 0) return;
        this.current(false)
          .then((status) => this.publish(status))
          .catch(this.onFault);
      },
      Math.max(LEAST_PAUSE_MS, this.restsUntil - Date.now()),
    );
  }

  private publish(status: Status): void {
    const overview = this.overview(status);
    const overviewText = JSON.stringify(overview);
    const all = [...status.projects, ...status.runs].map((report) => ({ ...report, name: nameOf(report) }));
    const reports = new Map(all.map((entry) => [entry.name, JSON.stringify(entry)]));
    for (const reader of this.readers) {
      const changed = all.filter(({ name }) => reader.reports.get(name) !== reports.get(name));
      const removed = [...reader.reports.keys()].filter((name) => !reports.has(name));
      if (changed.length + removed.length > 0 || reader.overview !== overviewText)
        reader.send({ overview, changed, removed });
      Object.assign(reader, { overview: overviewText, reports });
    }
  }

  /** Sends everything, and then each difference, until the signal is aborted. */
  async follow(send: Reader['send'], signal: AbortSignal): Promise<void> {
    const reader: Reader = { send, reports: new Map() };
    this.readers.add(reader);
    signal.addEventListener('abort', () => this.readers.delete(reader));
    this.publish(await this.status());
  }

  async close(): Promise<void> {
    this.readers.clear();
    this.stopPulse();
    clearTimeout(this.timer);
    await this.watcher.close();
  }
}
