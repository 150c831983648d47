import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { setImmediate as breathe, setTimeout as sleep } from 'node:timers/promises';
import { bytesAt, codeOf, linkExclusively, recordAt, removeFile, stampOf, statOf, writeAtomically } from './files.js';
import { git, tryGit } from './git.js';
import { reach } from './points.js';
import type { Repository } from './repository.js';

/** A file to put in place once the branch has moved. */
export interface Placement {
  readonly target: string;
  /** Null removes the file, unless `staged` is given. */
  readonly bytes: Buffer | null;
  /** A file in the stage that has the content already. */
  readonly staged?: string;
  /** The hash of what must still be there, or null if nothing must be. Anything else is the user's, and stays. */
  readonly over?: string | null;
  /** While the file has this stamp, it need not be read to tell. */
  readonly stamp?: string;
}

/** Written before the branch moves, so that whoever comes after a crash can finish the commit or drop it. */
interface Intent {
  readonly version: 1;
  readonly branch: string;
  readonly parent: string | null;
  /** Null when only ignored files change. */
  readonly commit: string | null;
  readonly files: readonly { target: string; staged: string | null; over?: string | null; stamp?: string }[];
}

const LOCK_TEXT = 'Held by kickoffd for one commit. It clears this lock itself if it was interrupted.\n';
const ORPHAN_GRACE_MS = 500;

/**
 * Moves branch, index and files together, under git's own `index.lock`:
 * lock, prepare a copy of the index and the files, record the intent, move the ref, put everything in place, unlock.
 */
export class Transaction {
  readonly indexCopy: string;
  private readonly intentFile: string;
  readonly stage: string;
  private files: Intent['files'] = [];

  constructor(private readonly repository: Repository) {
    this.indexCopy = join(repository.localDir, 'index');
    this.intentFile = join(repository.localDir, 'intent.json');
    this.stage = join(repository.localDir, 'stage');
  }

  get holdsLock(): boolean {
    const { indexLock } = this.repository;
    return statOf(indexLock)?.size === LOCK_TEXT.length && bytesAt(indexLock)?.toString() === LOCK_TEXT;
  }

  get isUnfinished(): boolean {
    return this.holdsLock || fs.existsSync(this.intentFile);
  }

  /** Takes the lock. False if someone else has it, or the branch is no longer at rest at `tip`. */
  async beginAt(branch: string, tip: string | null): Promise<boolean> {
    const { repository } = this;
    // A rebase frees the index between two picks, and would stop if it then met our lock.
    return (await repository.isAtRest(branch, tip)) && this.lock() && repository.isAtRest(branch, tip);
  }

  /** The lock appears with its text already in it, so it is always known as ours. */
  private lock(): boolean {
    const { localDir, gitDir, indexLock } = this.repository;
    const token = join(localDir, 'lock-token');
    if (statOf(token)?.size !== LOCK_TEXT.length) writeAtomically(token, LOCK_TEXT);
    removeFile(this.indexCopy);
    removeFile(`${this.indexCopy}.lock`);
    if (!linkExclusively(token, indexLock)) return false;
    reach('commit:locked');
    if (fs.existsSync(join(gitDir, 'index'))) linkExclusively(join(gitDir, 'index'), this.indexCopy);
    return true;
  }

  isUntouched({ target, over, stamp }: Pick<Placement, 'target' | 'over' | 'stamp'>): boolean {
    if (over === undefined) return true;
    const stats = statOf(target);
    if (stamp && stamp === stampOf(stats)) return true;
    const bytes = stats?.isFile() ? bytesAt(target) : undefined;
    return bytes ? this.repository.hash(bytes) === over : !stats && over === null;
  }

  /** Writes the new files aside, so that a full disk shows before anything has changed. */
  async prepare(placements: readonly Placement[]): Promise<void> {
    fs.mkdirSync(this.stage, { recursive: true });
    const files: Intent['files'][number][] = [];
    for (const [index, { bytes, staged: ready = null, ...place }] of placements.entries()) {
      // The git processes that work meanwhile are started, and fed, by the event loop.
      if (index % 16 === 0) await breathe();
      const staged = bytes ? `${this.stage}/${index}` : ready;
      if (bytes && staged)
        fs.writeFileSync(staged, bytes, { mode: place.over ? statOf(place.target)?.mode : undefined });
      files.push({ ...place, staged });
    }
    this.files = files;
  }

  /** False if the branch moved or was switched meanwhile; `recover` then drops what was prepared. */
  async complete(
    branch: string,
    parent: string | null,
    commit: string | null,
    reason: string,
    hooks: boolean,
  ): Promise<boolean> {
    const { repository } = this;
    const intent: Intent = { version: 1, branch, parent, commit, files: this.files };
    fs.writeFileSync(this.intentFile, JSON.stringify(intent));
    reach('commit:prepared');
    if (commit) {
      const ref = `refs/heads/${branch}`;
      try {
        await git(repository.root, ['update-ref', '--create-reflog', '-m', reason, ref, commit, parent ?? ''], {
          hooks,
        });
      } catch (error) {
        if ((await repository.head()).tip !== parent) return false;
        throw error;
      }
      reach('commit:moved');
      // "git switch -c" needs no index lock, so the files may by now belong to a branch without our commit.
      const head = await repository.head();
      if (head.branch !== branch && head.tip !== commit) {
        await tryGit(repository.root, parent ? ['update-ref', ref, parent, commit] : ['update-ref', '-d', ref, commit]);
        return false;
      }
    }
    this.finish(intent);
    return true;
  }

  private finish({ files }: Intent): void {
    try {
      if (this.holdsLock && fs.existsSync(this.indexCopy))
        fs.renameSync(this.indexCopy, join(this.repository.gitDir, 'index'));
      reach('commit:indexed');
      for (const file of files) this.place(file);
      reach('commit:placed');
      removeFile(this.intentFile);
    } finally {
      if (this.holdsLock) removeFile(this.repository.indexLock);
    }
  }

  private place(file: Intent['files'][number]): void {
    const { target, staged } = file;
    if (!this.isUntouched(file)) return;
    if (staged === null) removeFile(target);
    else if (fs.existsSync(staged)) {
      if (!file.over) fs.mkdirSync(dirname(target), { recursive: true });
      try {
        fs.renameSync(staged, target);
      } catch (error) {
        if (codeOf(error) !== 'EXDEV') throw error;
        // A linked work tree may be on another disk than git's folder.
        writeAtomically(target, fs.readFileSync(staged));
      }
    }
  }

  /** A killed `git update-ref` of ours leaves these: the branch's holds our commit or nothing, HEAD's nothing. */
  private async clearRefLocks({ branch, commit }: Intent): Promise<void> {
    const { commonDir, gitDir } = this.repository;
    const ours = (lock: string): boolean => ['', commit].includes(bytesAt(lock)?.toString().trim() ?? 'absent');
    const locks = [join(commonDir, 'refs/heads', `${branch}.lock`), join(gitDir, 'HEAD.lock')];
    const age = Date.now() - (statOf(this.intentFile)?.mtimeMs ?? 0);
    // The process may have outlived us and still be at work.
    await sleep(Math.min(ORPHAN_GRACE_MS, Math.max(0, ORPHAN_GRACE_MS - age)));
    for (const lock of locks.filter(ours)) removeFile(lock);
  }

  /**
   * The branch has moved, and the lock was lost before the index followed: its rename failed, or a person deleted the
   * lock after a crash. Left so, their next commit would undo ours. Git carries whatever they have staged across.
   */
  private async catchUpIndex({ parent, commit }: Intent): Promise<void> {
    const { repository } = this;
    if (!commit || !fs.existsSync(this.indexCopy) || (await repository.head()).tip !== commit) return;
    const { stderr } = await tryGit(repository.root, ['read-tree', '-m', '-i', parent ?? repository.emptyTree, commit]);
    if (stderr.includes('index.lock')) throw new Error(stderr);
  }

  /** Finishes an interrupted commit if the branch has it, and drops it otherwise. `crashed`: another process began it. */
  async recover(crashed: boolean): Promise<void> {
    const { repository } = this;
    const intent = recordAt<Intent>(this.intentFile);
    if (intent?.commit && crashed && this.holdsLock) await this.clearRefLocks(intent);
    const landed = intent && (!intent.commit || (await repository.contains('HEAD', intent.commit)));
    if (landed && !this.holdsLock) await this.catchUpIndex(intent);
    if (landed) return this.finish(intent);
    removeFile(this.intentFile);
    if (this.holdsLock) removeFile(repository.indexLock);
    fs.rmSync(this.stage, { recursive: true, force: true });
  }
}
