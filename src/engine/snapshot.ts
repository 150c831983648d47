import { addressOf, type Event, eventOf } from '../core/events.js';
import { LIMITS } from '../core/limits.js';
import { subjectOf } from '../core/names.js';
import { baseName, folderOf } from '../core/paths.js';
import { isProblem, type Problem } from '../core/problem.js';
import type { File } from '../core/view.js';
import type { Entry } from '../repo/commit.js';
import { Rules } from '../repo/rules.js';
import { decode } from '../repo/text.js';
import { tooLarge, Worktree } from '../repo/worktree.js';
import { type Inbox, isEventPath } from './inbox.js';
import type { Workspace } from './workspace.js';

/** A file's bytes with what a workflow sees of them. */
export interface Version {
  readonly bytes: Buffer;
  readonly id: string;
  readonly committed: boolean;
  readonly file: File | Problem;
}

/** Some file systems keep times to two seconds. */
const COARSEST_CLOCK_MS = 2000;
const SMALL_BYTES = 16_384;

function push<T>(map: Map<string, T[]>, key: string, value: T): void {
  const values = map.get(key);
  if (values) values.push(value);
  else map.set(key, [value]);
}

/** The work tree as one pass sees it: each file read once, under the changes that the pass has decided so far. */
export class Snapshot {
  readonly worktree: Worktree;
  readonly rules: Rules;
  private readonly opened = Date.now();
  private readonly onDisk = new Map<string, Version | Problem | undefined>();
  /** Null for a removed file. */
  private readonly pending = new Map<string, Version | null>();
  private readonly newEntries = new Map<string, Set<string>>();
  private readonly newEvents = new Map<string, Event[]>();
  private readonly subjects = new Map<string, Map<string, string[]>>();

  constructor(
    private readonly workspace: Workspace,
    private readonly inbox: Inbox,
  ) {
    this.worktree = new Worktree(workspace.repository);
    this.rules = new Rules(workspace.repository);
  }

  async versionOf(path: string, bytes: Buffer, modified = 0): Promise<Version> {
    const known = await this.workspace.tree.id(path);
    const id = await this.rules.idOf(path, bytes, known);
    const committed = modified === 0 || id === known;
    const text = decode(bytes, path);
    return { bytes, id, committed, file: isProblem(text) ? text : { path, text, id, committed, modified } };
  }

  async version(path: string, limit: number = LIMITS.documentBytes): Promise<Version | Problem | undefined> {
    if (this.pending.has(path)) return this.pending.get(path) ?? undefined;
    const { stats } = this.worktree.look(path);
    if (stats && stats.size > limit) return tooLarge(path, limit);
    if (!this.onDisk.has(path)) this.onDisk.set(path, await this.load(path, limit));
    return this.onDisk.get(path);
  }

  /** A file's stamp, if it had been at rest for long enough that any write since would have changed it. */
  private restingStamp(path: string): string | undefined {
    const { stats, stamp } = this.worktree.look(path);
    return stats && stats.ctimeMs < this.opened - COARSEST_CLOCK_MS ? stamp : undefined;
  }

  private async load(path: string, limit: number): Promise<Version | Problem | undefined> {
    const { recent, tree } = this.workspace;
    const stamp = this.restingStamp(path);
    const known = recent?.get(path);
    if (known && known.stamp === stamp && known.version.id === (await tree.id(path))) return known.version;
    const bytes = this.worktree.read(path, limit);
    if (!bytes || isProblem(bytes)) return bytes;
    const version = await this.versionOf(path, bytes, this.worktree.look(path).stats?.mtimeMs || 1);
    if (stamp && version.committed && bytes.length < SMALL_BYTES) recent?.set(path, { stamp, version });
    return version;
  }

  async committedId(path: string): Promise<string | undefined> {
    return this.pending.has(path) ? this.pending.get(path)?.id : this.workspace.tree.id(path);
  }

  async committedBytes(path: string): Promise<Buffer | undefined> {
    const version = await this.version(path);
    if (this.pending.has(path)) return this.pending.get(path)?.bytes;
    return version && !isProblem(version) && version.committed ? version.bytes : this.workspace.tree.bytes(path);
  }

  /** Whether a path that was read holds something that the branch does not. */
  isUnsaved(path: string): boolean {
    const version = this.onDisk.get(path);
    return this.pending.has(path) || (version !== undefined && !isProblem(version) && !version.committed);
  }

  exists(path: string): boolean {
    if (this.pending.has(path)) return this.pending.get(path) !== null;
    return this.worktree.look(path).stats !== undefined || this.newEntries.has(path);
  }

  list(folder: string): string[] {
    const entries = new Set([...this.worktree.list(folder), ...(this.newEntries.get(folder) ?? [])]);
    return [...entries].filter((entry) => this.pending.get(`${folder}/${entry}`) !== null).sort();
  }

  find(folder: string, name: string): string[] {
    let index = this.subjects.get(folder);
    if (!index) {
      index = new Map();
      for (const entry of this.list(folder)) push(index, subjectOf(entry), entry);
      this.subjects.set(folder, index);
    }
    const paths = (index.get(subjectOf(name)) ?? []).map((entry) => `${folder}/${entry.replace(/\/$/, '')}`);
    return paths.filter((path) => this.pending.get(path) !== null).sort();
  }

  events(address: string): Event[] {
    const events = [...this.inbox.at(address), ...(this.newEvents.get(address) ?? [])];
    return events.filter(({ path }) => this.pending.get(path) !== null).sort((a, b) => (a.path < b.path ? -1 : 1));
  }

  /** Lays a version over the work tree. Gives the paths that now read differently, folders among them. */
  put(path: string, version: Version | null): string[] {
    const existed = this.exists(path);
    const event = isEventPath(path) && !this.pending.has(path) && !existed ? eventOf(path) : undefined;
    if (event) push(this.newEvents, addressOf(event), event);
    this.pending.set(path, version);
    if (existed === (version !== null)) return [path];
    const touched = [path];
    for (
      let [folder, entry] = [folderOf(path), baseName(path)];
      ;
      [folder, entry] = [folderOf(folder), `${baseName(folder)}/`]
    ) {
      touched.push(folder);
      if (!version) return touched;
      const entries = this.newEntries.get(folder) ?? new Set();
      const index = entries.has(entry) ? undefined : this.subjects.get(folder);
      if (index) push(index, subjectOf(entry), entry);
      this.newEntries.set(folder, entries.add(entry));
      if (folder === '' || this.worktree.look(folder).stats) return touched;
    }
  }

  /** What is to be committed. */
  entries(): Entry[] {
    return [...this.pending].map(([path, version]) => {
      const before = this.onDisk.get(path);
      const seen =
        before && !isProblem(before) ? { hash: this.workspace.repository.hash(before.bytes), id: before.id } : null;
      const stamp = seen ? this.restingStamp(path) : undefined;
      return {
        path,
        bytes: version?.bytes ?? null,
        id: version?.id ?? null,
        seen,
        stamp,
      };
    });
  }
}
