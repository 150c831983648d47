import type { Action } from '../core/action.js';
import { eventOf } from '../core/events.js';
import { fold } from '../core/names.js';
import { isEventPath } from './inbox.js';
import { EVERYTHING } from './pause.js';

/**
 * What a command works on when no daemon runs: `kickoff pause a` must not start paying for project b.
 * It grows by the requests that its own changes write, and by events that other commands drop meanwhile.
 */
export class Scope {
  private readonly names: Set<string> | undefined;

  /** With no names, everything. */
  constructor(
    names?: readonly string[],
    readonly startsJobs = true,
  ) {
    this.names = names && new Set([EVERYTHING, ...names].map(fold));
  }

  get isWhole(): boolean {
    return this.names === undefined;
  }

  has(name: string): boolean {
    return this.names?.has(fold(name)) ?? true;
  }

  /** Says whether it is new. */
  add(name: string): boolean {
    return this.names !== undefined && this.names.size < this.names.add(fold(name)).size;
  }

  /** `key` is a planner's key, and `aliases` the names that it answers to. */
  covers(key: string, aliases: readonly string[], action?: Action): boolean {
    const own = key.slice(key.indexOf(':') + 1);
    const request = isEventPath(own) ? eventOf(own)?.name : undefined;
    return !this.names || [action?.subject, request, ...aliases].some((name) => name !== undefined && this.has(name));
  }

  /** Takes in whatever an action in scope leads to. */
  follow(action: Action): void {
    if (!this.names) return;
    this.add(action.subject);
    for (const { op, path } of action.kind === 'change' ? action.edits : []) {
      const event = op === 'write' && isEventPath(path) ? eventOf(path) : undefined;
      if (event) this.add(event.name);
    }
  }
}
