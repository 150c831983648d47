import { addressOf, type Event, eventOf } from '../core/events.js';
import { EVENT_FOLDERS, folderOf } from '../core/paths.js';
import type { Worktree } from '../repo/worktree.js';

export function isEventPath(path: string): boolean {
  return (EVENT_FOLDERS as readonly string[]).includes(folderOf(path));
}

/** The events in both folders, by whom they are for, so that one marker costs the same among ten or ten thousand. */
export class Inbox {
  private readonly byPath = new Map<string, Event>();
  private readonly byAddress = new Map<string, Event[]>();
  private readonly stamps = new Map<string, string>();

  at(address: string): readonly Event[] {
    return this.byAddress.get(address) ?? [];
  }

  addresses(): Iterable<string> {
    return this.byAddress.keys();
  }

  /** Gives the event if it has come or gone. */
  private set(path: string, present: boolean): Event | undefined {
    if (this.byPath.has(path) === present) return undefined;
    const event = this.byPath.get(path) ?? eventOf(path);
    if (!event) return undefined;
    const address = addressOf(event);
    const events = this.byAddress.get(address) ?? [];
    if (present) {
      this.byPath.set(path, event);
      events.push(event);
    } else {
      this.byPath.delete(path);
      events.splice(events.indexOf(event), 1);
    }
    if (events.length > 0) this.byAddress.set(address, events);
    else this.byAddress.delete(address);
    return event;
  }

  /** Looks at one path again. Gives its event if that has come or gone. */
  touch(path: string, worktree: Worktree): Event | undefined {
    if (!isEventPath(path) || !worktree.look(folderOf(path)).stats) return this.set(path, false);
    const { stats, refusal } = worktree.look(path);
    return this.set(path, stats ? !stats.isDirectory() : refusal !== undefined);
  }

  /** Lists the folders that have changed. Gives the events that have come or gone. */
  scan(worktree: Worktree): Event[] {
    const changed: (Event | undefined)[] = [];
    for (const folder of EVENT_FOLDERS) {
      const { stamp, stats } = worktree.look(folder);
      if (this.stamps.get(folder) === stamp) continue;
      // A folder's time is coarse: a file added in the same tick as this listing would leave it as it is.
      this.stamps.set(folder, stats && Math.abs(Date.now() - stats.ctimeMs) < 50 ? 'recent' : stamp);
      const paths = new Set(
        worktree.list(folder).flatMap((entry) => (entry.endsWith('/') ? [] : [`${folder}/${entry}`])),
      );
      for (const path of this.byPath.keys())
        if (!paths.has(path) && folderOf(path) === folder) changed.push(this.set(path, false));
      for (const path of paths) changed.push(this.set(path, true));
    }
    return changed.filter((event) => event !== undefined);
  }
}
