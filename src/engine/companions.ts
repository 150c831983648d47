import { fold } from '../core/names.js';
import { startCron } from '../triggers/cron.js';
import type { Loop } from './loop.js';
import { Notifications } from './notifications.js';

/** How long a process that is about to exit goes on sending. A runner may be a command's last chance. */
const CLOSING_MS = { daemon: 2000, command: 10_000 };

/**
 * Has each schedule, and the project whose phase it holds, decided again at its next slot. `run --once` needs it too,
 * to skip the slots that pass during its jobs.
 */
function wakeForSchedules(loop: Loop): () => void {
  const { workspace, planner } = loop.engine;
  const { dirty } = planner.dependencies;
  const alarms = (): { key: string; time: number; project?: string }[] =>
    workspace.setup.config.schedules.flatMap(({ name, project }) => {
      const key = `schedule:${fold(name)}`;
      const next = planner.decisions.get(key)?.schedule?.next_run;
      // A dirty key has its turn coming; waking the loop for it would defeat the pause after a failed commit.
      return next && !dirty.has(key) ? [{ key, time: Date.parse(next), project }] : [];
    });
  return startCron(
    () => alarms().sort((a, b) => a.time - b.time)[0]?.time,
    () => {
      for (const { key, project } of alarms().filter(({ time }) => time <= Date.now())) {
        dirty.add(key);
        if (project !== undefined)
          for (const other of planner.decisions.keys())
            if (planner.namesOf(other).includes(fold(project))) dirty.add(other);
        loop.wake();
      }
    },
  );
}

/** What runs beside a loop and never in its way. Gives the function that winds it down, after the loop has stopped. */
export function attachCompanions(loop: Loop, role: 'daemon' | 'command'): () => Promise<void> {
  const notifications = new Notifications(loop.engine.workspace, loop.engine.feed);
  const stopWaking = wakeForSchedules(loop);
  return () => {
    stopWaking();
    return notifications.close(CLOSING_MS[role]);
  };
}
