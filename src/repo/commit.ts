import { join } from 'node:path';
import { oneLine } from '../core/escape.js';
import { isProblem, messageOf, type Problem, problem } from '../core/problem.js';
import { type Content, runHook, writeCommit } from './commit-object.js';
import { statOf, writeAtomically } from './files.js';
import { git, records } from './git.js';
import type { Repository } from './repository.js';
import type { Rules } from './rules.js';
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
}

export interface CommitRequest {
  readonly branch: string;
  readonly entries: readonly Entry[];
  readonly message: string;
  readonly rules: Rules;
  readonly hooks: boolean;
}

/** `stale`: a file or the branch changed since the decision, which must be made again. `commit` is null if nothing tracked changed. */
export type CommitResult = { readonly commit: string | null } | 'stale' | Problem;

/** Commits exact bytes and leaves everything that the user staged, edited or stashed as it is. */
export class Committer {
  private readonly transaction: Transaction;
  /** The index's differences from the branch, as blob IDs by path; valid while `stamp` holds. */
  private staged = { stamp: '', ids: new Map<string, string>() };

  constructor(
    private readonly repository: Repository,
    private readonly tree: Tree,
  ) {
    this.transaction = new Transaction(repository);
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

  /** Without the change time, which linking and renaming the index would move. */
  private indexStamp(tip = this.tree.tip, file = join(this.repository.gitDir, 'index')): string {
    const stats = statOf(file);
    return `${tip} ${stats?.ino} ${stats?.size} ${stats?.mtimeMs}`;
  }

  private async stagedIds(): Promise<Map<string, string>> {
    const { repository } = this;
    const stamp = this.indexStamp();
    if (stamp === this.staged.stamp) return this.staged.ids;
    const base = this.tree.tip ?? (await git(repository.root, ['hash-object', '-t', 'tree', '/dev/null'])).trim();
    const options = ['--cached', '-z', '--no-renames', '--ita-invisible-in-index', '--ignore-submodules'];
    const fields = records(await git(repository.root, ['diff-index', ...options, base]));
    const ids = new Map<string, string>();
    for (let index = 0; index < fields.length; index += 2)
      ids.set(fields[index + 1] as string, fields[index]?.split(' ')[3] ?? '');
    this.staged = { stamp, ids };
    return ids;
  }

  /** Brings the copy of the index to our commit, except where the user staged a version that we did not take. */
  private async updateIndex(entries: readonly Entry[]): Promise<void> {
    const staged = await this.stagedIds();
    const zero = '0'.repeat(this.repository.hash(Buffer.alloc(0)).length);
    const input = entries
      .filter(({ path, seen }) => !staged.has(path) || (staged.get(path) === (seen?.id ?? zero) && staged.delete(path)))
      .map(({ path, id }) => `${id ? `${this.tree.modeOf(path)} ${id}` : `0 ${zero}`}\t${path}\0`)
      .join('');
    this.staged.stamp = '';
    const env = { GIT_INDEX_FILE: this.transaction.indexCopy };
    if (input) await git(this.repository.root, ['update-index', '-z', '--index-info'], { input, env });
  }

  private placementsOf({ path, bytes, seen }: Entry, ignored: boolean): Placement[] {
    const over = seen?.hash ?? null;
    const unchanged = (bytes && this.repository.hash(bytes)) === over;
    const shadowed = ignored || this.tree.ignored.has(path);
    return [
      ...(unchanged ? [] : [{ target: this.repository.path(path), bytes, over }]),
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

  async commit(request: CommitRequest): Promise<CommitResult> {
    try {
      try {
        return await this.attempt(request);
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

  private async attempt({ branch, message, rules, hooks, ...request }: CommitRequest): Promise<CommitResult> {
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

    // Hooks and signing may take long, and the user's git must not wait for them.
    const early = hooks || repository.isOn('commit.gpgsign') ? await write() : undefined;
    if (isProblem(early)) return early;
    if (!transaction.begin()) return 'stale';
    const head = await repository.head();
    const placements = entries.flatMap((entry) => this.placementsOf(entry, ignored.has(entry.path)));
    if (head.tip !== parent || repository.obstacle(head, branch)) return 'stale';
    const steps = [
      early ?? write(),
      this.updateIndex(tracked),
      Promise.resolve().then(() => transaction.prepare(placements)),
    ] as const;
    // Nothing may still be writing when a failure releases the lock.
    await Promise.allSettled(steps);
    const [commit] = await Promise.all(steps);
    if (isProblem(commit)) return commit;
    // As late as can be: a marker that was read between its creation and its first write has its body by now.
    if (
      !entries.every(({ path, seen }) =>
        transaction.isUntouched({ target: repository.path(path), over: seen?.hash ?? null }),
      )
    )
      return 'stale';
    const stamp = this.indexStamp(commit ?? parent, transaction.indexCopy);
    if (!(await transaction.complete(branch, parent, commit, `kickoffd: ${message.split('\n', 1)[0]}`, hooks)))
      return 'stale';
    tree.advance(commit ?? parent, entries, ignored);
    this.staged.stamp = stamp;
    if (hooks && commit) await runHook(repository, 'post-commit');
    return { commit };
  }
}
