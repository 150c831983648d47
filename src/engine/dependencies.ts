import { folderOf } from '../core/paths.js';

/** Dependencies other than paths. No path starts with a slash. */
export const on = {
  events: (address: string): string => `/events/${address}`,
  owners: (name: string): string => `/owners/${name}`,
  job: (run: string): string => `/job/${run}`,
};

/** What each key read when it was last decided, and so which keys a change makes dirty. */
export class Dependencies {
  readonly dirty = new Set<string>();
  /** The folders in which a change would matter, that nobody has been told of yet. */
  private newFolders: string[] = [];
  private readonly folders = new Set<string>();
  private readonly readers = new Map<string, { keys: Set<string>; stamp?: string }>();
  private readonly reads = new Map<string, string[]>();

  /** A path comes with the stamp that it had, for scans to compare. */
  record(key: string, dependency: string, stamp?: string): void {
    let entry = this.readers.get(dependency);
    if (!entry) {
      entry = { keys: new Set(), stamp };
      this.readers.set(dependency, entry);
      if (stamp !== undefined) this.watch(folderOf(dependency));
    } else if (entry.stamp !== stamp) {
      // The others read an older version, and the scan can no longer tell.
      for (const other of entry.keys) this.dirty.add(other);
      entry.stamp = stamp;
    }
    if (entry.keys.has(key)) return;
    entry.keys.add(key);
    const reads = this.reads.get(key);
    if (reads) reads.push(dependency);
    else this.reads.set(key, [dependency]);
  }

  watch(folder: string): void {
    if (this.folders.has(folder)) return;
    this.folders.add(folder);
    this.newFolders.push(folder);
  }

  takeNewFolders(): string[] {
    const folders = this.newFolders;
    this.newFolders = [];
    return folders;
  }

  forget(key: string): void {
    for (const dependency of this.reads.get(key) ?? []) {
      const keys = this.readers.get(dependency)?.keys;
      if (keys?.delete(key) && keys.size === 0) this.readers.delete(dependency);
    }
    this.reads.delete(key);
  }

  invalidate(dependency: string): void {
    for (const key of this.readers.get(dependency)?.keys ?? []) this.dirty.add(key);
  }

  /** Every path that was read, with the stamp that it had. */
  stamps(): [string, string][] {
    return [...this.readers].flatMap(([path, { stamp }]) => (stamp === undefined ? [] : [[path, stamp]]));
  }

  /** Makes up for lost notifications: compares paths, all or those in some folders, with how they were read. */
  scan(stampAt: (path: string) => string, within?: ReadonlySet<string>): void {
    for (const [path, { stamp }] of this.readers) {
      if (stamp === undefined || (within && !within.has(folderOf(path)) && !within.has(path))) continue;
      if (stampAt(path) !== stamp) this.invalidate(path);
    }
  }
}
