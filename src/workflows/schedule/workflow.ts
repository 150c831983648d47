import { oneLine } from '../../core/escape.js';
import { LIMITS } from '../../core/limits.js';
import { fold } from '../../core/names.js';
import { CONFIG_FILE } from '../../core/paths.js';
import { isProblem } from '../../core/problem.js';
import type { ScheduleReport } from '../../core/report.js';
import type { Schedule, ScheduleSettings } from '../../core/schedule.js';
import {
  enrol,
  mayOverrule,
  readScheduleRecord,
  recordPath,
  SCHEDULES,
  type ScheduleRecord,
} from '../../core/schedule-record.js';
import { nextSlot } from '../../core/schedule-slots.js';
import { settlesAt, type View } from '../../core/view.js';
import type { Decision, Workflow } from '../../core/workflow.js';
import { kindOf, startDue } from './start.js';

type ScheduleView = View<ScheduleSettings>;

function deedOf(schedule: Schedule, view: ScheduleView): string {
  const kind = kindOf(schedule);
  if (kind) return `starts ${kind === 'idea' ? 'an' : 'a'} ${kind}: ${oneLine(schedule[kind] ?? '', 80)}`;
  const { project = '', phase } = schedule;
  return `holds phase ${phase} of ${project}${view.owners(project).length > 0 ? '' : ' (no such project yet)'}`;
}

function reportOf(schedule: Schedule, record: ScheduleRecord, view: ScheduleView): ScheduleReport {
  const { name, cron } = schedule;
  const next = nextSlot(cron, record.timezone, Math.max(view.now.getTime(), Date.parse(record.after)));
  return {
    name,
    cron,
    timezone: record.timezone,
    does: deedOf(schedule, view),
    last_run: record.last_run?.slot ?? null,
    next_run: new Date(next).toISOString(),
  };
}

/** Drops the record of a schedule that is gone, so that it does not catch up if it comes back. */
async function forget(name: string, view: ScheduleView): Promise<Decision> {
  const path = recordPath(name);
  const [record, file] = [await readScheduleRecord(name, view), await view.read(path, LIMITS.controlBytes)];
  const config = await view.read(CONFIG_FILE, LIMITS.controlBytes);
  if (!record || isProblem(record) || isProblem(file) || !file?.committed || !config || isProblem(config)) return {};
  // An editor empties the file before it writes it.
  const wakeAt = settlesAt(config, view.now);
  if (wakeAt || !(await mayOverrule(record, view))) return { wakeAt };
  const summary = `remove the schedule ${name}`;
  return { action: { kind: 'change', subject: name, summary, trigger: 'schedule', edits: [{ op: 'remove', path }] } };
}

/**
 * Keys are schedules' folded names. A slot is never a `wakeAt`, which `run --once` would wait for: the loop is woken
 * at `next_run` by its cron trigger.
 */
export const scheduleWorkflow: Workflow<ScheduleSettings> = {
  name: 'schedule',
  keys: (view) => [
    ...view.settings.schedules.map(({ name }) => fold(name)),
    ...view.list(SCHEDULES).flatMap((entry) => (/.\.json$/.test(entry) ? [fold(entry.slice(0, -5))] : [])),
  ],
  async step(key, view) {
    const schedule = view.settings.schedules.find(({ name }) => fold(name) === key);
    if (!schedule) return forget(key, view);
    const { record, first } = await enrol(schedule, view);
    const report = reportOf(schedule, record, view);
    if (isProblem(first)) return { schedule: { ...report, next_run: null }, problems: [first] };
    const kind = kindOf(schedule);
    return { schedule: report, action: first ?? (kind && (await startDue(schedule, kind, record, view))) };
  },
};
