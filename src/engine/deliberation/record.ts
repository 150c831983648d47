import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Language } from '../../core/language.js';
import { digest, isName } from '../../core/names.js';
import type { Problem } from '../../core/problem.js';
import type { Reply } from '../../core/speaker.js';
import { KEEP_MS } from '../../core/time.js';
import type { Receipt } from '../../debate/receipt.js';
import { entriesAt, recordAt, statOf, writeAtomically } from '../../repo/files.js';
import { acquireLock, type Lock, lockHolder } from '../../repo/lock.js';
import type { Repository } from '../../repo/repository.js';
import type { ReviewContext } from '../../workflows/review/policy.js';

/** What a deliberation was started with. It never changes. */
export interface Session {
  readonly version: 1;
  /** Also the ID of the review that it ends as. */
  readonly id: string;
  readonly topic: string;
  readonly context: ReviewContext;
  readonly project?: string;
  readonly speakers: readonly string[];
  /** Those of the speakers that are answered by hand. */
  readonly manual: readonly string[];
  readonly leftOut: readonly { readonly speaker: string; readonly reason: string }[];
  readonly rounds: number;
  readonly quorum: number;
  readonly language: Language;
  readonly createdAt: string;
}

/** What has happened to it since. A file each, so that two servers never overwrite each other's. */
interface Notes {
  /** The synthesis is asked for, after this round at the latest. */
  readonly closing: { readonly after: number };
  /** Why the work last stopped, such as a spent budget. */
  readonly held: { readonly problem?: Problem };
  /** It is over. From here on, a change of the configuration changes nothing. */
  readonly result: { readonly receipt: Receipt };
  /** Its run was handed to the engine. */
  readonly filed: { readonly at: string };
}

export interface TurnKey {
  readonly speaker: string;
  readonly role: string;
  readonly repair?: boolean;
}

/**
 * One deliberation's files, in git's folder, where no daemon looks for work. Turns go by speaker and role, not by
 * prompt as in the journal, so that closing early, which changes what the last round is told, asks nobody again.
 */
export class SessionRecord {
  private readonly folder: string;

  private constructor(
    private readonly repository: Repository,
    readonly session: Session,
  ) {
    this.folder = SessionRecord.folderOf(repository, session.id);
  }

  private static folderOf(repository: Repository, id = ''): string {
    return join(repository.stateDir, 'deliberations', id);
  }

  static create(repository: Repository, session: Session, notes: Partial<Notes> = {}): SessionRecord {
    const record = new SessionRecord(repository, session);
    for (const [name, value] of Object.entries(notes)) record.write(name, value);
    record.write('session', session);
    return record;
  }

  static find(repository: Repository, id: string): SessionRecord | undefined {
    const file = join(SessionRecord.folderOf(repository, id), 'session.json');
    const session = isName(id) ? recordAt<Session>(file) : undefined;
    return session?.version === 1 ? new SessionRecord(repository, session) : undefined;
  }

  /** Oldest first. Those that nothing was added to for as long as the journal keeps a run are dropped. */
  static all(repository: Repository): SessionRecord[] {
    const records = entriesAt(SessionRecord.folderOf(repository)).flatMap(({ name }) => {
      const record = SessionRecord.find(repository, name);
      if (!record || Date.now() - (statOf(record.folder)?.mtimeMs ?? 0) < KEEP_MS) return record ?? [];
      rmSync(record.folder, { recursive: true, force: true });
      return [];
    });
    return records.sort((a, b) => a.session.createdAt.localeCompare(b.session.createdAt));
  }

  private write(name: string, value: object): void {
    writeAtomically(join(this.folder, `${name}.json`), JSON.stringify({ version: 1, ...value }), { durable: true });
  }

  noted<Name extends keyof Notes>(name: Name): Notes[Name] | undefined {
    return recordAt(join(this.folder, `${name}.json`));
  }

  note<Name extends keyof Notes>(name: Name, value: Notes[Name]): void {
    this.write(name, value);
  }

  private nameOf({ speaker, role, repair = false }: TurnKey): string {
    return `turn-${digest(JSON.stringify([speaker, role, repair]))}`;
  }

  reply(key: TurnKey): Reply | undefined {
    return recordAt<{ reply: Reply }>(join(this.folder, `${this.nameOf(key)}.json`))?.reply;
  }

  /** The first reply to a turn stands, because later prompts are made from it. */
  keep({ speaker, role, repair }: TurnKey, reply: Reply): void {
    const key = { speaker, role, repair };
    if (!this.reply(key)) this.write(this.nameOf(key), { ...key, reply });
  }

  /** A lock of its own, of the kind that the repository has, which reads only these two. */
  private get lockable(): Repository {
    return { root: this.repository.root, stateDir: this.folder } as Repository;
  }

  get isInHand(): boolean {
    return lockHolder(this.lockable) !== undefined;
  }

  /** Nothing if it is in hand already, in this process or another. */
  takeInHand(): Lock | undefined {
    const lock = acquireLock(this.lockable, 'command');
    return 'release' in lock ? lock : undefined;
  }
}
