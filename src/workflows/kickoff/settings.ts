import * as z from 'zod';
import { LIMITS } from '../../core/limits.js';
import type { ScheduleSettings } from '../../core/schedule.js';
import { type CommonSettings, commandSchema } from '../../core/settings.js';

const mode = z.enum(['auto', 'manual']).default('auto');
const gate = z.enum(['report', 'approve']).default('report');

const persona = z.strictObject({
  name: z.string().min(1).max(60),
  focus: z.string().max(2000).optional().describe('What this persona looks out for.'),
  provider: z.string().optional().describe('The provider that speaks for it; personas are spread over all otherwise.'),
});

const approver = z.strictObject({
  name: z.string().min(1).max(100),
  key: z.string().regex(/^\s*(ssh|ecdsa|sk)-\S+ [A-Za-z0-9+/]+=*(\s.*)?\s*$/, 'expected the line of an SSH public key'),
});

export const kickoffSettings = {
  kickoff: z
    .strictObject({
      phases: z.strictObject({ research: mode, meeting: mode, documents: mode }).prefault({}),
      gates: z.strictObject({ phase0_review: gate, phase2_review: gate }).prefault({}),
      personas: z
        .array(z.preprocess((value) => (typeof value === 'string' ? { name: value } : value), persona))
        .min(2)
        .max(LIMITS.speakers)
        .prefault(['product', 'design', 'engineering'])
        .describe('Who speaks in the meeting.'),
      cycles: z.int().min(2).max(6).default(6).describe('The most rounds of a meeting, the opening one included.'),
      team: z
        .string()
        .default('dev1-team')
        .describe('The team that a drafted plan delegates to unless the request names one.'),
    })
    .prefault({}),
  approval: z
    .strictObject({
      mode: z.enum(['signed', 'file']).default('signed').describe('With file, an unsigned marker approves.'),
      approvers: z.array(approver).default([]).describe("With none listed, this user's own key is the only one."),
    })
    .prefault({}),
  dispatch: z
    .strictObject({
      command: commandSchema
        .optional()
        .describe('Run once after approval; {team}, {taskFile}, {project}, {task} and {key} are filled in.'),
      timeout: z.number().positive().max(86_400).default(600).describe('Seconds that the command may take.'),
    })
    .prefault({}),
};

export type KickoffSettings = CommonSettings & ScheduleSettings & z.output<z.ZodObject<typeof kickoffSettings>>;
