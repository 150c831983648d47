import { DAY_MS } from './time.js';

/**
 * Between instants and what a zone's clocks show. Both are milliseconds in whole seconds; a reading of the clock is
 * written as if it were UTC.
 */

const SECOND = 1000;

const formats = new Map<string, Intl.DateTimeFormat>();

function formatOf(timeZone: string): Intl.DateTimeFormat {
  const format = formats.get(timeZone) ?? new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
  formats.set(timeZone, format);
  return format;
}

export function isZone(name: string): boolean {
  try {
    return Boolean(formatOf(name));
  } catch {
    return false;
  }
}

export function localZone(): string {
  const { timeZone } = new Intl.DateTimeFormat().resolvedOptions();
  return timeZone && isZone(timeZone) ? timeZone : 'UTC';
}

function offsetAt(instant: number, zone: string): number {
  const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(formatOf(zone).format(instant)) ?? [];
  return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
}

function clockAt(instant: number, zone: string): number {
  return instant + offsetAt(instant, zone);
}

/** The first instant with the new offset, given one before the change and one after it. */
function changeBetween(before: number, after: number, zone: string): number {
  const old = offsetAt(before, zone);
  let [low, high] = [before, after];
  while (high - low > SECOND) {
    const middle = low + Math.floor((high - low) / 2 / SECOND) * SECOND;
    if (offsetAt(middle, zone) === old) low = middle;
    else high = middle;
  }
  return high;
}

/** When the clocks first reach a reading: the first of two in a repeated hour, the jump itself for a missing one. */
export function instantOf(clock: number, zone: string): number {
  const [byOld, byNew] = [clock - offsetAt(clock - DAY_MS, zone), clock - offsetAt(clock + DAY_MS, zone)];
  return [byOld, byNew].find((instant) => clockAt(instant, zone) === clock) ?? changeBetween(byNew, byOld, zone);
}

/** The highest reading so far, which stands still while an hour is repeated. */
export function reachedAt(time: number, zone: string): number {
  const instant = Math.floor(time / SECOND) * SECOND;
  const clock = clockAt(instant, zone);
  const first = instantOf(clock, zone);
  return first === instant ? clock : clockAt(changeBetween(first, instant, zone) - SECOND, zone);
}

/** `2027-01-04 09:00`, with seconds if there are any. */
export function clockText(instant: number, zone: string): string {
  return new Date(clockAt(instant, zone)).toISOString().slice(0, 19).replace('T', ' ').replace(/:00$/, '');
}
