import type { ScheduledTask } from 'node-cron';
import { nodeCron } from '../core/schedule-slots.js';

const CHECK_MS = 1000;

/** One instant as an expression. In UTC, node-cron never meets a clock change or a backlog of missed ticks. */
function expressionOf(time: number): string {
  const at = new Date(time);
  return `${at.getUTCSeconds()} ${at.getUTCMinutes()} ${at.getUTCHours()} ${at.getUTCDate()} ${at.getUTCMonth() + 1} *`;
}

/**
 * Calls `ring` when the time that `next` gives has come, until `next` gives a later one. node-cron's timer stands
 * still while the machine sleeps and drops a late tick, so the clock is also compared every second.
 * Gives the function that stops it.
 */
export function startCron(next: () => number | undefined, ring: () => void): () => void {
  let armed: { time: number; task: ScheduledTask } | undefined;
  const timer = setInterval(() => {
    const time = next();
    if (time !== undefined && time <= Date.now()) return ring();
    if (time === armed?.time) return;
    void armed?.task.destroy();
    const options = { timezone: 'UTC', suppressMissedWarning: true };
    armed = time === undefined ? undefined : { time, task: nodeCron().schedule(expressionOf(time), ring, options) };
  }, CHECK_MS);
  return () => {
    clearInterval(timer);
    void armed?.task.destroy();
  };
}
