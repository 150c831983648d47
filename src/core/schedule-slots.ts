import { createRequire } from 'node:module';
import type * as NodeCron from 'node-cron';
import { instantOf, reachedAt } from './schedule-zone.js';
import { DAY_MS } from './time.js';

/**
 * The times of a cron expression. node-cron reads it and says which days match. It only counts forward from the
 * present and drops a time that a clock change leaves out, so the walk and the zone are ours.
 */

interface Timetable {
  readonly fields: NodeCron.ParsedFields;
  /** Seconds after midnight, ascending. */
  readonly times: readonly number[];
  isOn(day: number): boolean;
}

/** The rarest date, a fifth Monday in February, is at most 40 years from its next. */
const MOST_DAYS = 41 * 366;

const timetables = new Map<string, Timetable>();

/** Loaded on first use, and not with `import()`, as the configuration is checked synchronously. */
export function nodeCron(): typeof NodeCron {
  return createRequire(import.meta.url)('node-cron');
}

function readTimetable(cron: string): Timetable {
  const fields = nodeCron().parse(cron);
  const [hours, minutes, seconds] = [fields.hour, fields.minute, fields.second].map((values) =>
    [...new Set(values)].sort((a, b) => a - b),
  ) as [number[], number[], number[]];
  const times = hours.flatMap((hour) => minutes.flatMap((minute) => seconds.map((s) => hour * 3600 + minute * 60 + s)));
  const matcher = nodeCron().createTask(cron, () => undefined, { timezone: 'UTC' });
  // It is never started; this takes it off node-cron's list of tasks.
  void matcher.destroy();
  return {
    fields,
    times,
    isOn: (day) =>
      fields.month.includes(new Date(day).getUTCMonth() + 1) && matcher.match(new Date(day + (times[0] ?? 0) * 1000)),
  };
}

function timetableOf(cron: string): Timetable {
  const timetable = timetables.get(cron) ?? readTimetable(cron);
  timetables.set(cron, timetable);
  return timetable;
}

/** The first matching reading of the clock after one, or going back, the last one up to it. */
function walk(cron: string, clock: number, step: 1 | -1): number | undefined {
  const { times, isOn } = timetableOf(cron);
  const today = Math.floor(clock / DAY_MS) * DAY_MS;
  for (let days = 0; days < MOST_DAYS; days++) {
    const day = today + step * days * DAY_MS;
    if (!isOn(day)) continue;
    const bound = (clock - day) / 1000;
    const time = step > 0 ? times.find((one) => one > bound) : times.findLast((one) => one <= bound);
    if (time !== undefined) return day + time * 1000;
  }
  return undefined;
}

/** Why an expression cannot be used, if it cannot. Every other one has a next and a latest slot. */
export function cronFault(cron: string): string | undefined {
  const [error] = nodeCron().validateDetailed(cron).errors;
  if (error) {
    const cause = error.message.replace('is a invalid expression for', 'is no valid');
    return `${cause}; write minute, hour, day of month, month and weekday, as in "0 9 * * 1"`;
  }
  const { dayOfMonth, dayOfWeek } = timetableOf(cron).fields;
  const coversAll = (values: readonly unknown[], count: number): boolean =>
    new Set(values.filter(Number.isInteger)).size === count;
  if (!coversAll(dayOfMonth, 31) && !coversAll(dayOfWeek, 7)) {
    return 'it limits both the day of month and the weekday, which means "either" to some crons and "both" to others; write two schedules, or the weekday as 1#1 for the first Monday';
  }
  return walk(cron, 0, 1) === undefined ? 'no date ever matches it' : undefined;
}

/** The first slot after a time. */
export function nextSlot(cron: string, zone: string, time: number): number {
  return instantOf(walk(cron, reachedAt(time, zone), 1) as number, zone);
}

/** The last slot up to a time. */
export function latestSlot(cron: string, zone: string, time: number): number {
  return instantOf(walk(cron, reachedAt(time, zone), -1) as number, zone);
}
