import * as z from 'zod';
import type { Change, Edit } from './action.js';
import { conform, parseJson, toJson } from './data.js';
import { LIMITS } from './limits.js';
import { fold } from './names.js';
import { CONFIG_FILE } from './paths.js';
import { isProblem, type Problem, problem } from './problem.js';
import type { Schedule, ScheduleSettings } from './schedule.js';
import { isZone, localZone } from './schedule-zone.js';
import type { View } from './view.js';

export const SCHEDULES = 'memory/schedules';

const time = z.iso.datetime({ offset: true });

const recordSchema = z.looseObject({
  version: z.literal(1, { error: 'this kickoffd reads version 1; upgrade it' }),
  cron: z.string(),
  timezone: z.string(),
  /** The blob ID of the committed configuration when the expression was taken up. */
  config: z.string().optional(),
  /** No slot up to this time is due: the last one dealt with, or when the expression was first seen. */
  after: time,
  last_run: z
    .object({
      slot: time,
      /** The project or run that it started, or the job that it released. */
      started: z.string(),
      /** The project that an idea becomes, if it is planned. */
      project: z.string().optional(),
    })
    .optional(),
});

/** All that hosts and runners know of a schedule's past. */
export type ScheduleRecord = z.output<typeof recordSchema>;

export interface Enrolment {
  readonly record: ScheduleRecord;
  /** What must come before any slot, when the repository does not hold this record yet. */
  readonly first?: Change | Problem;
}

export function recordPath(name: string): string {
  return `${SCHEDULES}/${fold(name)}.json`;
}

export function recordEdit(name: string, record: ScheduleRecord): Edit {
  return { op: 'write', path: recordPath(name), text: toJson(record) };
}

export async function readScheduleRecord(
  name: string,
  view: View<unknown>,
): Promise<ScheduleRecord | Problem | undefined> {
  const path = recordPath(name);
  const file = await view.read(path, LIMITS.controlBytes);
  if (!file || isProblem(file)) return file;
  const checked = conform(parseJson(file.text, path), recordSchema, path, 'invalid_state');
  return isProblem(checked)
    ? { ...checked, remedy: 'Correct it, or delete it to count slots from now.' }
    : checked.value;
}

/**
 * Whether this host's schedules may overrule a record. Hosts that disagree would rewrite it in turn for ever, so with
 * a remote only a committed configuration may, and only once.
 */
export async function mayOverrule(record: ScheduleRecord | undefined, view: View<ScheduleSettings>): Promise<boolean> {
  if (view.settings.git.remote === undefined) return true;
  const file = await view.read(CONFIG_FILE, LIMITS.controlBytes);
  return file !== undefined && !isProblem(file) && file.committed && file.id !== record?.config;
}

/** A schedule's record. A new or changed expression counts its slots from now. */
export async function enrol(schedule: Schedule, view: View<ScheduleSettings>): Promise<Enrolment> {
  const { name, cron } = schedule;
  const stored = await readScheduleRecord(name, view);
  const old = isProblem(stored) ? undefined : stored;
  const timezone = schedule.timezone ?? (old && isZone(old.timezone) ? old.timezone : localZone());
  if (old?.cron === cron && old.timezone === timezone) return { record: old };
  const config = await view.committedId(CONFIG_FILE);
  const record: ScheduleRecord = { ...old, version: 1, cron, timezone, config, after: view.now.toISOString() };
  if (isProblem(stored)) return { record, first: stored };
  if (!(await mayOverrule(old, view))) {
    const message = `The schedule "${name}" is not as the other hosts know it, so it does not run.`;
    return { record, first: problem('schedule_not_shared', CONFIG_FILE, message, 'Commit and push the file.') };
  }
  const summary = `${old ? 'change' : 'add'} the schedule ${name}`;
  const edits = [recordEdit(name, record)];
  return { record, first: { kind: 'change', subject: name, summary, trigger: 'schedule', edits } };
}
