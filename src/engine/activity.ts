import fs from 'node:fs';
import { join } from 'node:path';
import type { Notice } from '../core/action.js';
import { MIB } from '../core/limits.js';
import type { Problem } from '../core/problem.js';
import type { TurnEvent } from '../providers/panel.js';
import { statOf } from '../repo/files.js';
import type { Repository } from '../repo/repository.js';

/** Something that the engine did or saw. Logs, live progress and notifications are made of these. */
export type Happening = { readonly message: string; readonly subject?: string } & (
  | { readonly kind: 'daemon' }
  | { readonly kind: 'transition'; readonly commit: string | null; readonly phase?: number; readonly trigger: string }
  | { readonly kind: 'job'; readonly run: string; readonly state: 'started' | 'finished' | 'failed' | 'stopped' }
  | { readonly kind: 'turn'; readonly run: string; readonly turn: TurnEvent }
  | { readonly kind: 'notice'; readonly notice: Notice }
  | { readonly kind: 'problem'; readonly problem: Problem }
);

export type Activity = Happening & { readonly time: string };
export type Listener = (activity: Activity) => void;

function fileOf(repository: Repository): string {
  return join(repository.stateDir, 'activity.jsonl');
}

/** Passes what happens to listeners in this process, and through a short file to commands that follow it. */
export class Feed {
  private readonly listeners = new Set<Listener>();
  private lines: string[] = [];

  constructor(private readonly repository: Repository) {}

  listen(listener: Listener): void {
    this.listeners.add(listener);
  }

  emit(happening: Happening): void {
    const activity = { time: new Date().toISOString(), ...happening };
    if (this.lines.push(`${JSON.stringify(activity)}\n`) === 1) queueMicrotask(() => this.flush());
    for (const listener of this.listeners) listener(activity);
  }

  private flush(): void {
    const file = fileOf(this.repository);
    const text = this.lines.join('');
    this.lines = [];
    try {
      fs.writeFileSync(file, text, { flag: (statOf(file)?.size ?? 0) > MIB ? 'w' : 'a' });
    } catch {
      // Progress is a convenience; a full disk is reported by the commit that it stops.
    }
  }
}

/** Gives, on each call, what the writing process has done since the last one. */
export function followActivity(repository: Repository): () => Activity[] {
  const file = fileOf(repository);
  let offset = statOf(file)?.size ?? 0;
  return () => {
    const size = statOf(file)?.size ?? 0;
    if (size === offset) return [];
    const start = size < offset ? 0 : offset;
    const bytes = size === 0 ? Buffer.alloc(0) : fs.readFileSync(file).subarray(start);
    const whole = bytes.subarray(0, bytes.lastIndexOf('\n') + 1);
    offset = start + whole.length;
    return whole
      .toString()
      .split('\n')
      .flatMap((line) => {
        try {
          return [JSON.parse(line) as Activity];
        } catch {
          return [];
        }
      });
  };
}
