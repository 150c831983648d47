import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { oneLine } from '../core/escape.js';
import { type Problem, problem } from '../core/problem.js';
import { bytesAt, stampOfFiles } from './files.js';
import { git, records, tryGit } from './git.js';

export interface Head {
  /** Null when HEAD is detached. */
  readonly branch: string | null;
  /** Null before the first commit. */
  readonly tip: string | null;
}

const OPERATIONS = [
  ['rebase-merge', 'rebase'],
  ['rebase-apply', 'rebase'],
  ['MERGE_HEAD', 'merge'],
  ['CHERRY_PICK_HEAD', 'cherry-pick'],
  ['REVERT_HEAD', 'revert'],
  ['sequencer', 'cherry-pick or revert'],
  ['BISECT_LOG', 'bisect'],
] as const;

async function readSettings(folder: string): Promise<Map<string, string>> {
  const { stdout } = await tryGit(folder, ['config', '--list', '-z']);
  return new Map(
    records(stdout.toString()).map((record) => {
      const [key = '', ...value] = record.split('\n');
      return [key, value.length > 0 ? value.join('\n') : 'true'];
    }),
  );
}

/** A work tree, its git folders and its git configuration. */
export class Repository {
  /** Ours, shared by all work trees: the lock, the journal, the spending. */
  readonly stateDir: string;
  /** Ours, for this work tree alone: the commit in progress and the copies of ignored files. */
  readonly localDir: string;
  private settingsStamp: string;

  private constructor(
    readonly root: string,
    readonly gitDir: string,
    readonly commonDir: string,
    readonly objectFormat: string,
    private settings: Map<string, string>,
  ) {
    this.stateDir = join(commonDir, 'kickoffd');
    this.localDir = join(gitDir, 'kickoffd');
    this.settingsStamp = stampOfFiles(this.settingsFiles);
  }

  static async open(folder: string): Promise<Repository | Problem> {
    if (!existsSync(folder))
      return problem('no_repository', null, `The folder ${folder} does not exist.`, 'Check the -C option.');
    const query = [
      '--path-format=absolute',
      '--show-toplevel',
      '--git-dir',
      '--git-common-dir',
      '--show-object-format',
    ];
    const [found, settings] = await Promise.all([tryGit(folder, ['rev-parse', ...query]), readSettings(folder)]);
    const [root, gitDir, commonDir, format] = found.stdout.toString().split('\n');
    if (found.ok && root && gitDir && commonDir && format) {
      return new Repository(resolve(root), resolve(gitDir), resolve(commonDir), format, settings);
    }
    return found.stderr.includes('ENOENT')
      ? problem('no_git', null, 'git is not on the PATH.', 'Install git 2.36 or newer.')
      : problem(
          'no_repository',
          null,
          `${resolve(folder)} is not in a git work tree (${oneLine(found.stderr, 200)}).`,
          'Run "git init" there, or choose a repository with -C DIR.',
        );
  }

  path(relative: string): string {
    return relative === '' ? this.root : `${this.root}/${relative}`;
  }

  /** A file in the user's own git folder, such as `ignore`. */
  userFile(name: string): string {
    return join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git', name);
  }

  /** A value of git's configuration, by its lower-case key. */
  setting(key: string): string | undefined {
    return this.settings.get(key);
  }

  isOn(key: string): boolean {
    return !/^(false|no|off|0|)$/i.test(this.setting(key) ?? '');
  }

  get settingsFiles(): string[] {
    const global = process.env.GIT_CONFIG_GLOBAL ?? join(homedir(), '.gitconfig');
    return [join(this.commonDir, 'config'), join(this.gitDir, 'config.worktree'), global, this.userFile('config')];
  }

  /** The files that change when HEAD or a branch moves. */
  refFiles(branch: string | null): string[] {
    const shared = [`refs/heads/${branch}`, 'packed-refs', 'reftable/tables.list'];
    return [join(this.gitDir, 'HEAD'), ...shared.map((file) => join(this.commonDir, file))];
  }

  async refreshSettings(): Promise<void> {
    const stamp = stampOfFiles(this.settingsFiles);
    if (stamp === this.settingsStamp) return;
    this.settingsStamp = stamp;
    this.settings = await readSettings(this.root);
  }

  /** The blob ID of bytes that git stores unconverted. */
  hash(bytes: Uint8Array): string {
    return hash(this.objectFormat, Buffer.concat([Buffer.from(`blob ${bytes.length}\0`), bytes]));
  }

  get emptyTree(): string {
    return hash(this.objectFormat, 'tree 0\0');
  }

  async head(): Promise<Head> {
    // Two small files answer this without a process, unless the branch is packed, unborn or in a reftable.
    const ref = /^ref: refs\/heads\/(.+)/.exec(bytesAt(join(this.gitDir, 'HEAD'))?.toString() ?? '')?.[1];
    const loose =
      ref &&
      bytesAt(join(this.commonDir, 'refs/heads', ref))
        ?.toString()
        .trim();
    if (ref && loose && /^[0-9a-f]+$/.test(loose)) return { branch: ref, tip: loose };
    const [branch, tip] = await Promise.all([git(this.root, ['branch', '--show-current']), this.resolve('HEAD')]);
    return { branch: branch.trim() || null, tip };
  }

  async resolve(revision: string): Promise<string | null> {
    const { stdout } = await tryGit(this.root, ['rev-parse', '--quiet', '--verify', '--end-of-options', revision]);
    return stdout.toString().trim() || null;
  }

  /** Whether a commit is `tip` or one of its ancestors. */
  async contains(tip: string | null, commit: string): Promise<boolean> {
    return (
      tip !== null && (tip === commit || (await tryGit(this.root, ['merge-base', '--is-ancestor', commit, tip])).ok)
    );
  }

  async mergeBase(one: string | null, other: string | null): Promise<string | null> {
    if (!one || !other || one === other) return other && one;
    return (await tryGit(this.root, ['merge-base', one, other])).stdout.toString().trim() || null;
  }

  get indexLock(): string {
    return join(this.gitDir, 'index.lock');
  }

  /** Why the work tree is not the branch at rest, if it is not. */
  obstacle(head: Head, branch: string | null): Problem | undefined {
    const operation = OPERATIONS.find(([file]) => existsSync(join(this.gitDir, file)))?.[1];
    if (operation) {
      return problem(
        'git_busy',
        null,
        `A ${operation} is in progress, so nothing is committed.`,
        'Finish or abort it; the work then goes on.',
      );
    }
    if (head.branch !== null && head.branch === branch) return undefined;
    return problem(
      'other_branch',
      null,
      `${head.branch ? `The branch ${head.branch} is checked out` : 'HEAD is detached'}, and kickoffd commits only on ${branch ?? 'a branch'}.`,
      `Run "git switch ${branch ?? 'BRANCH'}"; the work then goes on.`,
    );
  }

  /** Whether the work tree is still this branch, at rest, at this commit. */
  async isAtRest(branch: string | null, tip: string | null): Promise<boolean> {
    const head = await this.head();
    return head.tip === tip && !this.obstacle(head, branch);
  }

  /** Says so if another process holds the index. */
  lockedIndex(): Problem | undefined {
    if (!existsSync(this.indexLock)) return undefined;
    return problem(
      'index_locked',
      '.git/index.lock',
      'Another process holds index.lock, so nothing is committed.',
      'Let that git command finish. If none is running, delete the file.',
    );
  }
}
