import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { statOf } from './files.js';
import { git } from './git.js';
import type { Repository } from './repository.js';
import { parseDifferences } from './tree.js';

/** `git pull`, and a push into this clone, unlock the index a moment before they move the branch. */
const CHECKOUT_GRACE_MS = 100;

/** What the user has staged, and the copy of the index that a transaction changes. */
export class Staging {
  /** Valid while `stamp` holds. */
  private known = { stamp: '', ids: new Map<string, string | null>() };

  /** The stamp of the last index that we wrote. */
  private own = '';

  constructor(
    private readonly repository: Repository,
    private readonly copy: string,
  ) {}

  private get index(): string {
    return join(this.repository.gitDir, 'index');
  }

  /** Without the change time, which linking and renaming the index would move. */
  private stampOf(file: string, tip: string | null): string {
    const stats = statOf(file);
    return `${tip} ${stats?.ino} ${stats?.size} ${stats?.mtimeMs}`;
  }

  /** Lets a git command that has only just written the index move its branch too. */
  async letGitFinish(tip: string | null): Promise<void> {
    const age = Date.now() - (statOf(this.index)?.mtimeMs ?? 0);
    if (age < -1 || age >= CHECKOUT_GRACE_MS || (await this.ids(tip)).size === 0) return;
    if (this.stampOf(this.index, tip) !== this.own) await sleep(CHECKOUT_GRACE_MS - age);
  }

  /** The index's differences from a commit, as blob IDs by path; null for a staged removal. */
  async ids(tip: string | null): Promise<Map<string, string | null>> {
    const { repository } = this;
    const stamp = this.stampOf(this.index, tip);
    if (stamp === this.known.stamp) return this.known.ids;
    const options = ['--cached', '-z', '--no-renames', '--ita-invisible-in-index', '--ignore-submodules'];
    const listing = await git(repository.root, ['diff-index', ...options, tip ?? repository.emptyTree]);
    this.known = { stamp, ids: new Map(parseDifferences(listing).map(({ path, id }) => [path, id])) };
    return this.known.ids;
  }

  /** Sets paths in the copy. None of them then differs from the commit that is being made. */
  async write(entries: readonly { path: string; mode: string; id: string | null }[]): Promise<void> {
    const zero = '0'.repeat(this.repository.emptyTree.length);
    this.known.stamp = '';
    for (const { path } of entries) this.known.ids.delete(path);
    const input = entries.map(({ path, mode, id }) => `${id ? `${mode} ${id}` : `0 ${zero}`}\t${path}\0`).join('');
    const env = { GIT_INDEX_FILE: this.copy };
    if (input) await git(this.repository.root, ['update-index', '-z', '--index-info'], { input, env });
  }

  /** Gives the function to call once the copy has become the index and the branch is at `tip`. */
  expect(tip: string | null): () => void {
    const stamp = this.stampOf(this.copy, tip);
    return () => {
      this.known.stamp = stamp;
      this.own = stamp;
    };
  }
}
