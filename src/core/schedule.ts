import * as z from 'zod';
import { LIMITS } from './limits.js';
import { fold, isName } from './names.js';
import { listFlag } from './request.js';
import { cronFault } from './schedule-slots.js';
import { isZone } from './schedule-zone.js';

/** The `schedules` section. It is here because a kickoff reads it too, for the phases that wait for their time. */

const PHASES = ['research', 'meeting', 'documents'];
const DEEDS = ['kickoff', 'idea', 'review', 'project'] as const;

const name = z.preprocess(
  (value) => (typeof value === 'number' ? String(value) : value),
  z.string().trim().normalize('NFC').refine(isName, 'expected a name of letters, digits, dots and hyphens'),
);

const topic = z
  .string()
  .trim()
  .min(1, 'expected the topic')
  .refine((text) => Buffer.byteLength(text) <= LIMITS.controlBytes / 2, 'it is longer than the limit of 512 KiB')
  .optional();

const cron = z
  .string({ error: 'expected a cron expression in quotes, such as "0 9 * * 1"' })
  .overwrite((text) => text.trim().replace(/\s+/g, ' '))
  .max(400, { abort: true })
  .superRefine((text, context) => {
    const message = cronFault(text);
    if (message) context.addIssue({ code: 'custom', message });
  });

const phase = z.preprocess(
  (value) => (typeof value === 'string' ? PHASES.findIndex((one, n) => [one, `${n}`].includes(fold(value))) : value),
  z.literal([0, 1, 2], { error: 'expected 0 (research), 1 (meeting) or 2 (documents)' }),
);

const scheduleSchema = z
  .strictObject({
    name: name.refine((text) => text.length <= 40, 'expected at most 40 characters'),
    cron: cron.describe('Minute, hour, day of month, month and weekday; seconds may come first.'),
    timezone: z
      .string()
      .trim()
      .refine(isZone, 'expected a time zone such as Asia/Seoul or UTC')
      .optional()
      .describe('Without it, the zone of the host that first sees the schedule.'),
    kickoff: topic.describe('Starts a kickoff with this topic.'),
    idea: topic.describe('Starts a brainstorm on this idea.'),
    review: topic.describe('Starts a review of this topic.'),
    project: name.optional().describe('With phase: the project whose phase waits for this time.'),
    phase: phase.optional(),
    providers: listFlag.optional().describe('The providers that the started work may use.'),
    strategy: z.enum(['debate', 'consensus', 'pipeline', 'fastest']).optional().describe('For an idea.'),
    auto: z.boolean().optional().describe('For an idea: ask no question, and go on to plan it.'),
  })
  .superRefine((schedule, context) => {
    const refuse = (key: string, message: string): void => context.addIssue({ code: 'custom', path: [key], message });
    const [deed, second] = DEEDS.filter((key) => schedule[key] !== undefined);
    if (!deed) return refuse('name', 'it needs one of kickoff, idea and review, or project with phase');
    if (second) return refuse(second, `a schedule does one thing, and this one also has "${deed}"`);
    if ((deed === 'project') !== (schedule.phase !== undefined)) refuse(deed, 'project and phase go together');
    if (deed === 'project' && schedule.providers) refuse('providers', 'a held phase keeps those of its project');
    for (const key of ['strategy', 'auto'] as const)
      if (deed !== 'idea' && schedule[key] !== undefined) refuse(key, 'it is only for an idea');
  });

export const schedulesSchema = z
  .array(scheduleSchema, { error: 'expected a list; start each schedule with "- "' })
  .superRefine((schedules, context) => {
    const seen = new Set<string>();
    for (const [index, schedule] of schedules.entries()) {
      if (seen.size === seen.add(fold(schedule.name)).size)
        context.addIssue({ code: 'custom', path: [index, 'name'], message: 'another schedule has this name' });
    }
  })
  .default([]);

export type Schedule = z.output<typeof scheduleSchema>;

export interface ScheduleSettings {
  readonly schedules: readonly Schedule[];
  readonly git: { readonly branch?: string; readonly remote?: string };
}
