import type { Change } from '../../core/action.js';
import { eventPath, inboxOf, REQUESTS, type RequestKind } from '../../core/events.js';
import { withFrontMatter } from '../../core/front-matter.js';
import { digest, slug } from '../../core/names.js';
import type { Schedule } from '../../core/schedule.js';
import { recordEdit, type ScheduleRecord } from '../../core/schedule-record.js';
import { latestSlot } from '../../core/schedule-slots.js';
import { clockText } from '../../core/schedule-zone.js';
import type { View } from '../../core/view.js';

export function kindOf(schedule: Schedule): RequestKind | undefined {
  return REQUESTS.find((kind) => schedule[kind] !== undefined);
}

/** The same on every host. A run's request bears the run's ID, so that the next slot can ask after it. */
function nameOfWork({ name }: Schedule, kind: RequestKind, clock: string): string {
  const [date, time] = clock.replace(/[-:]/g, '').split(' ');
  if (kind === 'kickoff') return `${name}-${date}-${time}`;
  return `${kind}-${date}-${slug(name, 24)}-${time}-${digest(`${name} ${clock}`, 6)}`;
}

/** Whether earlier work is in the way of a slot. One that waits for a person, or for its budget, is not. */
async function progressOf(name: string, kind: RequestKind, view: View<unknown>): Promise<'busy' | 'moving' | 'over'> {
  if (view.events(inboxOf(kind)).some((request) => request.name === name)) return 'busy';
  const { action, report } = (await view.standing(name)) ?? {};
  if (action?.kind === 'job') return report?.state === 'running' ? 'busy' : 'over';
  return action?.trigger === 'job' || action?.trigger === 'sequence' ? 'moving' : 'over';
}

/**
 * Deals with the latest slot, if it is due; earlier missed ones lapse with it. The request and the record are one
 * change, so a slot starts its work once however often, and wherever, it is decided.
 */
export async function startDue(
  schedule: Schedule,
  kind: RequestKind,
  record: ScheduleRecord,
  view: View<unknown>,
): Promise<Change | undefined> {
  const { name, cron, providers, strategy, auto } = schedule;
  const time = latestSlot(cron, record.timezone, view.now.getTime());
  if (time <= Date.parse(record.after)) return undefined;
  const { started: last, project: sequel } = record.last_run ?? {};
  const planned = sequel !== undefined && view.owners(sequel).length > 0 ? sequel : undefined;
  const progress = last === undefined ? 'over' : await progressOf(planned ?? last, kind, view);
  // It is between two jobs or at its end; the change that it is about to make brings us back here.
  if (progress === 'moving') return undefined;
  const [slot, clock] = [new Date(time).toISOString(), clockText(time, record.timezone)];
  const change = { kind: 'change', subject: name, trigger: 'schedule' } as const;
  if (progress === 'busy') {
    const summary = `skip the slot of ${clock} (${planned ?? last} is under way)`;
    return { ...change, summary, edits: [recordEdit(name, { ...record, after: slot })] };
  }
  const started = nameOfWork(schedule, kind, clock);
  const project = kind === 'idea' ? nameOfWork(schedule, 'kickoff', clock) : undefined;
  const flags = { project: kind === 'kickoff' ? started : project, providers, strategy, auto };
  return {
    ...change,
    summary: `request the ${kind} of ${clock}`,
    edits: [
      { op: 'write', path: eventPath(started, kind), text: withFrontMatter(flags, `${schedule[kind]}\n`) },
      recordEdit(name, { ...record, after: slot, last_run: { slot, started, project } }),
    ],
  };
}
