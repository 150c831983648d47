import { setTimeout as sleep } from 'node:timers/promises';
import { oneLine } from '../core/escape.js';
import { isProblem, messageOf, type Problem, problem } from '../core/problem.js';
import { OUR_ENTRY } from './backlog.js';
import { type Content, runHook, writeCommit } from './commit-object.js';
import { statOf, writeAtomically } from './files.js';
import { follow, type Move } from './follow.js';
import type { Repository } from './repository.js';
import type { Rules } from './rules.js';
import { Staging } from './staging.js';
import { type Placement, Transaction } from './transaction.js';
import { shadowOf, type Tree } from './tree.js';

/** What a commit does to one path. */
export interface Entry {
  readonly path: string;
  /** Null removes the file. */
  readonly bytes: Buffer | null;
  /** The blob ID of `bytes`. */
  readonly id: string | null;
  /** The work-tree file that the decision rested on: the hash of its bytes, and its blob ID. Null if there was none. */
  readonly seen: { readonly hash: string; readonly id: string } | null;
  /** That file's stamp, if it had been at rest for long enough that any write since would have changed it. */
  readonly stamp?: string;
}

export interface CommitRequest {
  readonly branch: string;
  readonly entries: readonly Entry[];
  readonly message: string;
  readonly rules: Rules;
  readonly hooks: boolean;
  /** Pushes the commit before the branch moves. It gets the hashes of the uncommitted files that the commit takes in. */
  readonly publish?: (commit: string, consumed: Record<string, string>) => Promise<'published' | 'kept' | 'dropped'>;
}

/** `stale`: a file or the branch changed since the decision, which must be made again. `commit` is null if nothing tracked changed. */
export type CommitResult = { readonly commit: string | null } | 'stale' | Problem;

/** A commit that is on the remote already is worth a few seconds of waiting for the index. */
const LOCK_WAITS = 300;

/** Commits exact bytes and leaves everything that the user staged, edited or stashed as it is. */
export class Committer {
  private readonly transaction: Transaction;
  private readonly staging: Staging;

  constructor(
    private readonly repository: Repository,
    private readonly tree: Tree,
  ) {
    this.transaction = new Transaction(repository);
    this.staging = new Staging(repository, this.transaction.indexCopy);
  }

  /** Whether a commit of ours is under way or was interrupted. */
  get isUnfinished(): boolean {
    return this.transaction.isUnfinished;
  }

  async recover(): Promise<void> {
    if (!this.isUnfinished) return;
    await this.transaction.recover(true);
    this.tree.forgetIgnored();
  }

  /** Brings the copy of the index to our commit, except where the user staged a version that we did not take. */
  private async updateIndex(entries: readonly Entry[]): Promise<void> {
    const staged = await this.staging.ids(this.tree.tip);
    const ours = entries.filter(({ path, seen }) => !staged.has(path) || staged.get(path) === (seen?.id ?? null));
    await this.staging.write(ours.map(({ path, id }) => ({ path, id, mode: this.tree.modeOf(path) })));
  }

  private placementsOf({ path, bytes, seen, stamp }: Entry, ignored: boolean): Placement[] {
    const over = seen?.hash ?? null;
    const unchanged = (bytes && this.repository.hash(bytes)) === over;
    const shadowed = ignored || this.tree.ignored.has(path);
    return [
      ...(unchanged ? [] : [{ target: this.repository.path(path), bytes, over, stamp }]),
      ...(shadowed ? [{ target: shadowOf(this.repository, path), bytes: ignored ? bytes : null }] : []),
    ];
  }

  /** Hooks read documents from the work tree, and one that refuses must leave them there to be looked at. */
  private placeDocumentsEarly(entries: readonly Entry[]): Entry[] {
    return entries.map((entry) => {
      const { path, bytes, id, seen } = entry;
      const target = this.repository.path(path);
      const isNew = bytes && id && !seen && path.endsWith('.md') && !statOf(target);
      if (!isNew) return entry;
      writeAtomically(target, bytes);
      return { ...entry, seen: { hash: this.repository.hash(bytes), id } };
    });
  }

  /** Whatever happens in `act`, its transaction is finished or dropped afterwards. */
  private async guarded<T>(act: () => Promise<T>): Promise<T | Problem> {
    try {
      try {
        return await act();
      } finally {
        if (this.isUnfinished) await this.transaction.recover(false);
      }
    } catch (error) {
      this.tree.forgetIgnored();
      const remedy =
        'Fix the cause (disk space, permissions, the signing key, a leftover lock); the commit is then tried again.';
      return problem('commit_failed', null, `The commit failed: ${oneLine(messageOf(error), 500)}`, remedy);
    }
  }

  commit(request: CommitRequest): Promise<CommitResult> {
    return this.guarded(() => this.attempt(request));
  }

  /** Moves the branch to a commit that exists, such as the remote's. */
  follow(move: Move): Promise<'stale' | Problem | undefined> {
    const { repository, transaction, staging } = this;
    return this.guarded(() => follow(repository, { transaction, staging }, move));
  }

  private areUntouched(entries: readonly Entry[]): boolean {
    return entries.every(({ path, seen, stamp }) =>
      this.transaction.isUntouched({ target: this.repository.path(path), over: seen?.hash ?? null, stamp }),
    );
  }

  private async attempt({ branch, message, rules, hooks, publish, ...request }: CommitRequest): Promise<CommitResult> {
    const { repository, tree, transaction } = this;
    const parent = tree.tip;
    const entries = hooks ? this.placeDocumentsEarly(request.entries) : request.entries;
    const before = new Map<string, string | null>();
    for (const { path } of entries) before.set(path, (await tree.trackedId(path)) ?? null);
    const ignored = await rules.ignored([...before.keys()].filter((path) => !before.get(path)));
    const tracked = entries.filter(({ path }) => !ignored.has(path));
    const contents: Content[] = tracked
      .filter(({ path, id }) => id !== before.get(path))
      .map((entry) => ({ ...entry, mode: tree.modeOf(entry.path) }));
    const write = async (): Promise<string | null | Problem> =>
      contents.length > 0 ? writeCommit(repository, { parent, contents, message }, hooks) : null;

    await this.staging.letGitFinish(parent);
    // Hooks, signing and the network may take long, and the user's git must not wait for them.
    const early = publish || hooks || repository.isOn('commit.gpgsign') ? await write() : undefined;
    if (isProblem(early)) return early;
    let fate: Awaited<ReturnType<NonNullable<typeof publish>>> = 'kept';
    if (early && publish) {
      if (!(await repository.isAtRest(branch, parent)) || !this.areUntouched(entries)) return 'stale';
      const unsaved = tracked.flatMap(({ path, seen }) =>
        seen && seen.id !== before.get(path) ? [[path, seen.hash]] : [],
      );
      fate = await publish(early, Object.fromEntries(unsaved));
      if (fate === 'dropped') return 'stale';
      for (let wait = 0; wait < LOCK_WAITS && repository.lockedIndex(); wait++) await sleep(10);
    }
    if (!(await transaction.beginAt(branch, parent))) return 'stale';
    const placements = entries.flatMap((entry) => this.placementsOf(entry, ignored.has(entry.path)));
    const steps = [early ?? write(), this.updateIndex(tracked), transaction.prepare(placements)] as const;
    // Nothing may still be writing when a failure releases the lock.
    await Promise.allSettled(steps);
    const [commit] = await Promise.all(steps);
    if (isProblem(commit)) return commit;
    // As late as can be: a marker that was read between its creation and its first write has its body by now.
    if (fate !== 'published' && !this.areUntouched(entries)) return 'stale';
    const noteIndex = this.staging.expect(commit ?? parent);
    if (!(await transaction.complete(branch, parent, commit, OUR_ENTRY + message.split('\n', 1)[0], hooks)))
      return 'stale';
    tree.advance(commit ?? parent, entries, ignored);
    noteIndex();
    if (hooks && commit) await runHook(repository, 'post-commit');
    return { commit };
  }
}
