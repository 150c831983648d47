import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { failureSchema } from './journal.js';
import { digest, listRecords, readRecord, writeRecord } from './records.js';

const coolingSchema = z.object({
  provider: z.string(),
  /** In milliseconds. */
  until: z.number(),
  why: failureSchema,
  /** A digest of the provider's settings: changing them ends the cool-down. */
  settings: z.string(),
  /** The timeout that it missed: a call that allows more is still made. */
  timeoutSeconds: z.number().optional(),
});

export type Cooling = z.output<typeof coolingSchema>;

/** Who is left alone for a while, across runs and processes. */
export class Health {
  constructor(private readonly folder: string) {}

  private path(provider: string): string {
    return join(this.folder, `${digest(provider)}.json`);
  }

  all(): Cooling[] {
    return listRecords(this.folder)
      .flatMap((name) => readRecord(join(this.folder, name), coolingSchema) ?? [])
      .filter(({ until }) => until > Date.now());
  }

  cool(cooling: Cooling): void {
    writeRecord(this.path(cooling.provider), cooling);
  }

  clear(provider: string): void {
    rmSync(this.path(provider), { force: true });
  }
}
