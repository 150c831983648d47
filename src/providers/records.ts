import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { z } from 'zod';
import { digest as digestText } from '../core/names.js';

/** Small versioned JSON files, which several processes share without a lock. */

const VERSION = 1;

export function digest(...parts: unknown[]): string {
  return digestText(JSON.stringify(parts), 32);
}

export function encodeRecord(record: object): string {
  return JSON.stringify({ version: VERSION, ...record });
}

/** Nothing for a record that is torn, or of another version. */
export function decodeRecord<T>(text: string, schema: z.ZodType<T>): T | undefined {
  try {
    const record = JSON.parse(text);
    return record.version === VERSION ? schema.parse(record) : undefined;
  } catch {
    return undefined;
  }
}

function unlessAbsent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}

export function readRecord<T>(path: string, schema: z.ZodType<T>): T | undefined {
  return unlessAbsent(() => decodeRecord(readFileSync(path, 'utf8'), schema));
}

export function writeRecord(path: string, record: object): void {
  mkdirSync(dirname(path), { recursive: true });
  const draft = `${path}.${randomUUID()}.tmp`;
  writeFileSync(draft, encodeRecord(record), { flush: true });
  renameSync(draft, path);
}

export function listRecords(folder: string): string[] {
  return unlessAbsent(() => readdirSync(folder))?.filter((name) => !name.endsWith('.tmp')) ?? [];
}
