import * as z from 'zod';
import { commonSettings } from '../core/settings.js';
import { providerSettings } from '../providers/schema.js';
import { gitSettings } from '../repo/settings.js';
import { ideaSettings } from '../workflows/idea/settings.js';
import { kickoffSettings } from '../workflows/kickoff/settings.js';
import { reviewSettings } from '../workflows/review/settings.js';
import { scheduleSettings } from '../workflows/schedule/settings.js';
import { notifySettings } from './notify.js';
import { serverSettings } from './server.js';

/** `daemon.config.yaml`. Each part of the product defines its own sections. */
export const configSchema = z.strictObject({
  version: z.literal(1, { error: 'this kickoffd reads version 1; upgrade it' }).default(1),
  ...commonSettings,
  ...providerSettings,
  ...kickoffSettings,
  ...ideaSettings,
  ...reviewSettings,
  ...scheduleSettings,
  ...gitSettings,
  ...serverSettings,
  ...notifySettings,
});

export type Config = z.output<typeof configSchema>;

/** The sections that can run code, spend money, approve or publish. They take effect only once trusted. */
export const GUARDED: readonly string[] = ['providers', 'approval', 'dispatch', 'budget', 'git', 'notify', 'server'];

/** For editors: the configuration as people write it, with every key optional. */
export function configJsonSchema(): object {
  return { title: 'kickoffd configuration', ...z.toJSONSchema(configSchema, { io: 'input', target: 'draft-7' }) };
}
