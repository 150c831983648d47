import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { cronFault, latestSlot, nextSlot } from '../../src/core/schedule-slots.js';
import { clockText } from '../../src/core/schedule-zone.js';
import { DAY_MS } from '../../src/core/time.js';
import { startCron } from '../../src/triggers/cron.js';

const MINUTE = 60_000;
const SEEDED = { seed: 2027, numRuns: 150 };

/** Clock changes: by an hour, by half of one, at midnight, and by two. */
const CHANGES: [string, string][] = [
  ['America/New_York', '2026-03-08'],
  ['America/New_York', '2026-11-01'],
  ['Europe/Berlin', '2026-03-29'],
  ['Europe/Berlin', '2026-10-25'],
  ['Australia/Lord_Howe', '2026-04-05'],
  ['Australia/Lord_Howe', '2026-10-04'],
  ['America/Havana', '2024-03-10'],
  ['America/Havana', '2024-11-03'],
  ['Antarctica/Troll', '2026-03-29'],
  ['Antarctica/Troll', '2026-10-25'],
  ['Asia/Kathmandu', '2026-06-01'],
];
const change = fc.constantFrom(...CHANGES).map(([zone, date]) => ({ zone, day: Date.parse(date) }));
const hour = fc.oneof(fc.nat(3), fc.nat(23));

function slotsBetween(cron: string, zone: string, from: number, to: number): number[] {
  const slots: number[] = [];
  for (let slot = nextSlot(cron, zone, from); slot <= to; slot = nextSlot(cron, zone, slot)) slots.push(slot);
  return slots;
}

afterEach(() => void vi.useRealTimers());

test.each([
  ['a missing hour runs at the jump', '30 2 * * *', '2026-03-08', '2026-03-08T07:00:00.000Z'],
  ['a repeated hour runs the first time', '30 1 * * *', '2026-11-01', '2026-11-01T05:30:00.000Z'],
])('a daily time in %s, and only then', (_, cron, date, expected) => {
  const slots = slotsBetween(cron, 'America/New_York', Date.parse(date), Date.parse(date) + DAY_MS);
  expect(slots.map((slot) => new Date(slot).toISOString())).toEqual([expected]);
});

test('a daily time has one slot a day across any clock change: the first instant that the clock reaches it', () => {
  fc.assert(
    fc.property(change, hour, fc.nat(59), ({ zone, day }, hours, minutes) => {
      const clock = new Intl.DateTimeFormat('sv', { timeZone: zone, dateStyle: 'short', timeStyle: 'short' });
      const slots = slotsBetween(`${minutes} ${hours} * * *`, zone, day - 3 * DAY_MS, day + 4 * DAY_MS);
      for (const offset of [-1, 0, 1]) {
        const wanted = clockText(day + offset * DAY_MS + (hours * 60 + minutes) * MINUTE, 'UTC');
        const next = clockText(day + (offset + 1) * DAY_MS + (hours * 60 + minutes) * MINUTE, 'UTC');
        const own = slots.filter((slot) => clock.format(slot) >= wanted && clock.format(slot) < next);
        expect(own).toHaveLength(1);
        for (const back of [1, 30, 60, 120])
          expect(clock.format((own[0] as number) - back * MINUTE) < wanted).toBe(true);
      }
    }),
    SEEDED,
  );
});

test('however irregularly hosts look, each look takes the latest slot that has passed, and none is taken twice', () => {
  const cron = fc.oneof(
    fc.constantFrom('*/15 * * * *', '0 * * * *', '10,40 0-3 * * *'),
    hour.map((hours) => `30 ${hours} * * *`),
  );
  const pauses = fc.array(fc.integer({ min: 1, max: 150 * MINUTE }), { minLength: 40, maxLength: 40 });
  fc.assert(
    fc.property(change, cron, pauses, ({ zone, day }, expression, gaps) => {
      let now = day - DAY_MS / 2;
      let after = now;
      const all = slotsBetween(expression, zone, now, now + gaps.reduce((sum, gap) => sum + gap));
      for (const gap of gaps) {
        const passed = all.filter((slot) => slot > now && slot <= now + gap);
        now += gap;
        const latest = latestSlot(expression, zone, now);
        expect(latest > after ? latest : undefined).toBe(passed.at(-1));
        after = Math.max(after, latest);
      }
    }),
    { ...SEEDED, numRuns: 60 },
  );
});

test.each([
  ['0 9 * * mon', '2027-01-04 09:00'],
  ['0 9 * * 7', '2027-01-03 09:00'],
  ['0 0 29 2 *', '2028-02-29 00:00'],
  ['0 18 L * *', '2027-01-31 18:00'],
  ['0 9 * * 1#2', '2027-01-11 09:00'],
  ['15 0 10 * * *', '2027-01-01 10:00:15'],
])('"%s" is next at %s in Seoul', (cron, expected) => {
  expect(cronFault(cron)).toBeUndefined();
  expect(clockText(nextSlot(cron, 'Asia/Seoul', Date.parse('2027-01-01')), 'Asia/Seoul')).toBe(expected);
});

test.each(['', 'weekly', '61 * * * *', '* * * *', '0 0 31 2 *', '0 9 1 * 1', '*/0 * * * *', '0 9 * * 1-99999999999'])(
  '"%s" is refused',
  (cron) => expect(cronFault(cron)).toBeTruthy(),
);

/** Runs the trigger on a fake clock, and gives the slots that it rang for. */
function ringing(cron: string, start: string): { rung: string[]; looks: () => number; stop: () => void } {
  vi.useFakeTimers({ now: Date.parse(start) });
  const zone = 'America/New_York';
  const rung: string[] = [];
  let next = nextSlot(cron, zone, Date.now());
  const look = vi.fn(() => next);
  const stop = startCron(look, () => {
    if (next > Date.now()) return;
    rung.push(new Date(latestSlot(cron, zone, Date.now())).toISOString().slice(5, 16));
    next = nextSlot(cron, zone, Date.now());
  });
  return { rung, looks: () => look.mock.calls.length, stop };
}

test.each([
  ['2026-03-08T05:45Z', ['03-08T06:30', '03-08T07:00', '03-08T07:30']],
  ['2026-11-01T04:45Z', ['11-01T05:30', '11-01T07:30']],
])('the trigger does not spin as the clocks change after %s, and later ticks fire', async (start, expected) => {
  const { rung, looks, stop } = ringing('30 1-3 * * *', start);
  await vi.advanceTimersByTimeAsync(180 * MINUTE);
  stop();
  expect(rung).toEqual(expected);
  expect(looks()).toBeLessThanOrEqual(180 * 60);
  expect(vi.getTimerCount()).toBe(0);
});

test('after days of sleep the trigger rings once, at once', async () => {
  const { rung, stop } = ringing('0 9 * * *', '2026-06-01T00:00Z');
  await vi.advanceTimersByTimeAsync(5000);
  vi.setSystemTime(Date.parse('2026-06-05T00:00Z'));
  await vi.advanceTimersByTimeAsync(5000);
  stop();
  expect(rung).toEqual(['06-04T13:00']);
});
