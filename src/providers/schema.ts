import * as z from 'zod';
import type { Driver, Kind, Place } from './driver.js';
import * as kinds from './kinds/index.js';

type Schema = (typeof kinds)[keyof typeof kinds]['schema'];

export const providerSchema = z.discriminatedUnion(
  'kind',
  Object.values(kinds).map(({ schema }) => schema) as [Schema, ...Schema[]],
);

export type ProviderConfig = z.output<typeof providerSchema>;

export const providerSettings = {
  providers: z
    .record(z.string().regex(/^[^\s,]{1,64}$/), providerSchema, {
      error: ({ code }) =>
        code === 'invalid_key' ? "a provider's name has at most 64 characters, and no space or comma" : undefined,
    })
    .default({})
    .describe('With none listed, no model is ever called.'),
  budget: z
    .strictObject({
      callsPerRun: z.int().min(0).default(60).describe('Model calls for one phase, debate or review.'),
      callsPerDay: z.int().min(0).default(300).describe('Model calls in one day, by UTC.'),
      usdPerDay: z.number().min(0).default(20).describe('US dollars in one day, where cost is reported or priced.'),
    })
    .prefault({}),
};

export type ProviderSettings = z.output<z.ZodObject<typeof providerSettings>>;

export function openDriver(config: ProviderConfig, place: Place): Driver {
  const kind = Object.values(kinds).find(({ schema }) => schema.shape.kind.value === config.kind);
  return (kind as Kind<Schema>).open(config, place);
}
