import { fold } from '../../core/names.js';
import { isProblem } from '../../core/problem.js';
import type { Schedule } from '../../core/schedule.js';
import { type Enrolment, enrol, recordEdit } from '../../core/schedule-record.js';
import { nextSlot } from '../../core/schedule-slots.js';
import { clockText } from '../../core/schedule-zone.js';
import { type KickoffView, type Outcome, type Project, transition } from './project.js';
import { PHASE_NAMES, positionOf } from './state.js';
import { decideWork, observeWork, type Work } from './work.js';

export interface Hold {
  readonly work: Work;
  readonly timers: readonly (Enrolment & { readonly schedule: Schedule })[];
}

/** The schedules that name the project's current phase. */
export function holdsOf({ name, state, settings }: Project): Schedule[] {
  const names = [name, state.task_id].map(fold);
  return settings.schedules.filter(
    ({ project = '', phase }) => phase === positionOf(state) && names.includes(fold(project)),
  );
}

export async function observeHold(project: Project, view: KickoffView): Promise<Hold> {
  const timers: Hold['timers'][number][] = [];
  for (const schedule of holdsOf(project)) timers.push({ schedule, ...(await enrol(schedule, view)) });
  return { work: await observeWork(project, view), timers };
}

/**
 * Keeps a phase's job from starting before the first slot after the phase began. Only that waits: a marker finishes
 * the phase at any time. The release is committed with the job's name, so no restart, retry or host holds it again.
 */
export function decideHold(project: Project, { work, timers }: Hold): Outcome {
  if (work.found !== 'job' || work.status.state !== 'idle' || work.status.started) return decideWork(project, work);
  const { job, phase } = work;
  if (timers.some(({ record }) => record.last_run?.started === job.run)) return decideWork(project, work);
  const firsts = timers.flatMap(({ first }) => first ?? []);
  for (const first of firsts)
    if (!isProblem(first))
      return transition(project, undefined, { summary: first.summary, trigger: first.trigger, edits: first.edits });

  const began = Date.parse(project.state.phases[phase].started_at ?? '') || 0;
  const [earliest] = timers
    .filter(({ first }) => !first)
    .map(({ schedule: { name, cron }, record }) => ({
      name,
      record,
      time: nextSlot(cron, record.timezone, Math.max(began, Date.parse(record.after))),
    }))
    .sort((a, b) => a.time - b.time);
  if (!earliest)
    return { activity: 'waiting', waitingFor: 'its schedule to be repaired', problems: firsts.filter(isProblem) };
  const { name, record, time } = earliest;
  if (time > project.now.getTime()) {
    const when = `${clockText(time, record.timezone)} ${record.timezone}`;
    return { activity: 'waiting', waitingFor: `${when}, when the schedule ${name} starts the ${PHASE_NAMES[phase]}` };
  }
  const slot = new Date(time).toISOString();
  return transition(project, undefined, {
    summary: `release ${PHASE_NAMES[phase]} (${name})`,
    phase,
    trigger: 'schedule',
    edits: [recordEdit(name, { ...record, after: slot, last_run: { slot, started: job.run } })],
  });
}
