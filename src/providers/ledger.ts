import { appendFileSync, closeSync, mkdirSync, openSync, readSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import * as z from 'zod';
import type { Spend, Usage } from '../core/speaker.js';
import { usageSchema } from './journal.js';
import { decodeRecord, encodeRecord } from './records.js';

const entrySchema = z.object({
  id: z.string(),
  provider: z.string(),
  /** What the call counts as: an estimate until it is over, and for good if nobody learns its cost. */
  usd: z.number(),
  usage: usageSchema.optional(),
  withdrawn: z.boolean().optional(),
});

export type Entry = z.output<typeof entrySchema>;

/**
 * A file of calls that is only ever appended to; a later line about a call replaces the earlier one. The order of the
 * lines decides who gets the last call of a budget, so processes need no lock, and a killed one leaves none.
 */
export class Ledger {
  private readonly calls = new Map<string, Entry>();
  private offset = 0;

  constructor(readonly path: string) {}

  append(entry: Entry): void {
    mkdirSync(dirname(this.path), { recursive: true });
    // The first line break parts this line from one that a crash tore.
    appendFileSync(this.path, `\n${encodeRecord(entry)}\n`);
  }

  /** In the order in which they were reserved. */
  entries(): Entry[] {
    const size = statSync(this.path, { throwIfNoEntry: false })?.size ?? 0;
    if (size < this.offset) {
      this.calls.clear();
      this.offset = 0;
    }
    if (size > this.offset) this.catchUp(Buffer.alloc(size - this.offset));
    return [...this.calls.values()];
  }

  private catchUp(buffer: Buffer): void {
    const file = openSync(this.path, 'r');
    readSync(file, buffer, 0, buffer.length, this.offset);
    closeSync(file);
    const end = buffer.lastIndexOf('\n') + 1;
    this.offset += end;
    for (const line of buffer.toString('utf8', 0, end).split('\n')) {
      const entry = line && decodeRecord(line, entrySchema);
      if (!entry) continue;
      if (entry.withdrawn) this.calls.delete(entry.id);
      else this.calls.set(entry.id, entry);
    }
  }

  spend(): Spend {
    const entries = this.entries();
    const usages = entries.flatMap(({ usage }) => usage ?? []);
    const sum = (key: keyof Usage): number => usages.reduce((total, usage) => total + (usage[key] ?? 0), 0);
    return {
      calls: entries.length,
      inputTokens: sum('inputTokens'),
      outputTokens: sum('outputTokens'),
      usd: usages.some(({ usd }) => usd !== null) ? Number(sum('usd').toFixed(6)) : null,
    };
  }
}
