import { z } from 'zod';
import { commandSchema } from '../core/settings.js';

export const providerSchema = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('command'), command: commandSchema }),
]);

export const providerSettings = {
  providers: z.record(z.string(), providerSchema).default({}).describe('With none listed, no model is ever called.'),
  budget: z
    .strictObject({
      callsPerRun: z.int().min(0).default(60),
      callsPerDay: z.int().min(0).default(300),
      usdPerDay: z.number().min(0).default(20),
    })
    .prefault({}),
};

export type ProviderSettings = z.output<z.ZodObject<typeof providerSettings>>;
