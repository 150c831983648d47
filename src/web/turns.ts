import type { Activity } from '../engine/activity.js';
import type { LiveTurn, Overview } from './protocol.js';

/** The model calls of the jobs that are running, put together from the activity. */
export class LiveTurns {
  private readonly bySubject = new Map<string, LiveTurn[]>();

  take(activity: Activity): void {
    const { subject = '' } = activity;
    if (activity.kind === 'job') this.bySubject.delete(subject);
    if (activity.kind !== 'turn') return;
    const { turn } = activity;
    const { provider, role, seat } = turn;
    const turns = this.bySubject.get(subject) ?? [];
    const open = turns.findIndex(
      (one) => !one.outcome && one.provider === provider && one.role === role && one.seat === seat,
    );
    turns[open === -1 ? turns.length : open] = {
      provider,
      role,
      seat,
      started: turns[open]?.started ?? Date.parse(activity.time),
      outcome: turn.type === 'finished' ? { ok: turn.ok, ms: turn.ms, usd: turn.usage.usd } : undefined,
    };
    this.bySubject.set(subject, turns);
  }

  /** A process that was killed never says that its calls are over. */
  clear(): void {
    this.bySubject.clear();
  }

  all(): Overview['turns'] {
    return [...this.bySubject].flatMap(([subject, turns]) => turns.map((turn) => ({ ...turn, subject })));
  }
}
