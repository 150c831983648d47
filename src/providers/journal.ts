import { join } from 'node:path';
import * as z from 'zod';
import type { Failure, FailureClass, Reply, Turn } from '../core/speaker.js';
import { digest, readRecord, writeRecord } from './records.js';

export const usageSchema = z.object({ inputTokens: z.number(), outputTokens: z.number(), usd: z.number().nullable() });

export const failureSchema = z.object({
  code: z.string(),
  message: z.string(),
  path: z.string().nullable(),
  remedy: z.string(),
  class: z.custom<FailureClass>((value) => typeof value === 'string'),
  exitCode: z.number().optional(),
});

const turnSchema = z.object({
  reply: z.discriminatedUnion('ok', [
    z.object({ ok: z.literal(true), text: z.string(), usage: usageSchema, ms: z.number() }),
    z.object({ ok: z.literal(false), failure: failureSchema, ms: z.number() }),
  ]),
});

/** Turns that were paid for and could not be written, as on a full disk. They are written when they are next asked. */
const unsaved = new Map<string, object>();

function save(path: string, record: object): void {
  unsaved.set(path, record);
  writeRecord(path, record);
  unsaved.delete(path);
}

/** The finished turns of one run, a file each. Answers hold for every try; failures and repairs for their own. */
export class Journal {
  constructor(
    private readonly folder: string,
    private readonly attempt: number,
  ) {}

  private paths(provider: string, turn: Turn): { ofTry: string; ofRun: string } {
    const key = digest(provider, turn.role, turn.seat, turn.system, turn.prompt, turn.schema, Boolean(turn.research));
    const ofTry = join(this.folder, `${key}.try${this.attempt}.json`);
    return { ofTry, ofRun: turn.repair ? ofTry : join(this.folder, `${key}.json`) };
  }

  private absencePath(provider: string): string {
    return join(this.folder, `${digest(provider)}.try${this.attempt}.absent.json`);
  }

  find(provider: string, turn: Turn): Reply | undefined {
    const { ofTry, ofRun } = this.paths(provider, turn);
    for (const [path, record] of unsaved) if (path === ofTry || path === ofRun) save(path, record);
    return (readRecord(ofTry, turnSchema) ?? readRecord(ofRun, turnSchema))?.reply;
  }

  record(provider: string, turn: Turn, reply: Reply): void {
    const { ofTry, ofRun } = this.paths(provider, turn);
    save(reply.ok ? ofRun : ofTry, { provider, role: turn.role, seat: turn.seat, reply });
  }

  /** Why a provider is not called again in this try, if it is not. */
  absence(provider: string): Failure | undefined {
    return readRecord(this.absencePath(provider), failureSchema);
  }

  excuse(provider: string, failure: Failure): void {
    writeRecord(this.absencePath(provider), failure);
  }
}
