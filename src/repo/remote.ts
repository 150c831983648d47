import { join } from 'node:path';
import pLimit from 'p-limit';
import { oneLine } from '../core/escape.js';
import { type Problem, problem } from '../core/problem.js';
import { filesBelow, removeFile, statOf } from './files.js';
import { type GitResult, git, tryGit } from './git.js';
import type { Repository } from './repository.js';
import type { GitSettings } from './settings.js';

/** The two refs that hosts share: the branch, and the board of claims and spending. Null if the remote has none. */
export type Tips = Readonly<Record<'branch' | 'board', string | null>>;

/** Moves a ref to a descendant of `from`, and only if it is still there. */
export type Updates = Partial<Record<keyof Tips, { readonly from: string | null; readonly to: string }>>;

/** `lost`: someone else pushed first. After a problem of being unreachable, the push may or may not have arrived. */
export type PushResult = 'pushed' | 'lost' | Problem;

export const BOARD_REF = 'refs/kickoffd/board';
/** Fetching into the user's remote-tracking branch would defeat their own `push --force-with-lease`. */
const FETCHED = 'refs/kickoffd/fetched';
const ORPHANED_LOCK_MS = 5000;
const CONTENDED = /cannot lock ref|failed to (update ref|lock)|atomic transaction failed/;

/** Nothing may ask for a password or a host key: there is nobody to answer. */
const UNATTENDED = { LC_ALL: 'C', GCM_INTERACTIVE: 'never', SSH_ASKPASS_REQUIRE: 'force', SSH_ASKPASS: 'false' };

function causeOf({ stdout, stderr }: GitResult): string {
  const lines = `${stderr}\n${stdout.toString().match(/^!.*/gm)?.join('\n') ?? ''}`.split(/[\r\n]+/);
  const telling = lines.filter((line) => !/^(hint:|To )|objects|deltas?\b|Total \d|askpass/i.test(line));
  return oneLine(telling.join(' ').replace(/(\/\/)[^/\s]*@/g, '$1'), 400) || 'it did not answer in time';
}

/** The way to `git.remote`. One command at a time, each of them bounded, none able to prompt. */
export class Remote {
  /** Unknown until a fetch has succeeded. */
  tips: Tips | undefined;
  /** Why the last fetch failed. */
  unreachable: Problem | undefined;
  /** Unset in a process that only books its spending. */
  branch: string | undefined;
  private readonly turns = pLimit(1);
  private stopping = new AbortController();
  private nextFetch: Promise<void> | undefined;

  constructor(
    private readonly repository: Repository,
    readonly name: string,
    private readonly settings: () => GitSettings,
  ) {}

  private run(args: string[], hooks = false): Promise<GitResult> {
    return tryGit(this.repository.root, args, {
      env: UNATTENDED,
      hooks,
      idleMs: this.settings().timeoutSeconds * 1000,
      signal: this.stopping.signal,
    });
  }

  /** A killed fetch leaves these, and nobody else writes those refs. */
  private clearOrphanedLocks(): void {
    const folder = join(this.repository.commonDir, FETCHED);
    for (const file of filesBelow(folder).map((name) => join(folder, name)))
      if (file.endsWith('.lock') && Date.now() - (statOf(file)?.mtimeMs ?? 0) > ORPHANED_LOCK_MS) removeFile(file);
  }

  private async look(): Promise<void> {
    const { name, branch } = this;
    const options = ['--progress', '--prune', '--no-tags', '--no-write-fetch-head', '--no-auto-gc', '--refmap='];
    // A pattern matches nothing without failing.
    const fetch = (...more: string[]): Promise<GitResult> =>
      this.run(['fetch', ...options, '--no-recurse-submodules', name, `+${BOARD_REF}*:${FETCHED}/board*`, ...more]);
    let result = await fetch(...(branch ? [`+refs/heads/${branch}:${FETCHED}/branch`] : []));
    const hasBranch = branch !== undefined && !result.stderr.includes("couldn't find remote ref");
    if (branch && !hasBranch) result = await fetch();
    if (!result.ok) {
      this.clearOrphanedLocks();
      const needsLogin = /could not read (User|Pass)|Authentication failed|Permission denied|Host key/.test(
        result.stderr,
      );
      this.unreachable = problem(
        needsLogin ? 'remote_login' : 'remote_unreachable',
        null,
        `${name} cannot be reached: ${causeOf(result)}`,
        needsLogin
          ? `Set up a key or a credential helper with which "git fetch ${name}" asks nothing.`
          : `Check "git fetch ${name}"; it is tried again.`,
      );
      return;
    }
    const listing = await git(this.repository.root, ['for-each-ref', '--format=%(refname) %(objectname)', FETCHED]);
    const tip = (ref: string): string | null => new RegExp(`^${FETCHED}/${ref} (\\w+)`, 'm').exec(listing)?.[1] ?? null;
    this.tips = { branch: hasBranch ? tip('branch') : null, board: tip('board') };
    this.unreachable = undefined;
  }

  /** Resolves after a fetch that began after this call. Calls that pile up share one. */
  fetch(): Promise<void> {
    this.nextFetch ??= this.turns(() => {
      this.nextFetch = undefined;
      return this.look();
    });
    return this.nextFetch;
  }

  push(updates: Updates): Promise<PushResult> {
    return this.turns(async () => {
      const moves = (['branch', 'board'] as const).flatMap((which) => {
        const ref = which === 'board' ? BOARD_REF : `refs/heads/${this.branch}`;
        return updates[which] ? [{ which, ref, ...updates[which] }] : [];
      });
      // Each commit descends from its lease, so nothing is ever forced. The lease makes the push an exact
      // compare-and-swap: a plain push would bring back commits that someone has just taken off the remote.
      const leases = moves.map(({ ref, from }) => `--force-with-lease=${ref}:${from ?? ''}`);
      const options = ['--porcelain', '--progress', '--no-follow-tags', '--no-recurse-submodules', ...leases];
      const result = await this.run(
        [
          'push',
          ...options,
          ...(moves.length > 1 ? ['--atomic'] : []),
          this.name,
          ...moves.map(({ to, ref }) => `${to}:${ref}`),
        ],
        this.settings().hooks && updates.branch !== undefined,
      );
      if (result.ok) {
        for (const { which, to } of moves) this.tips = { branch: null, board: null, ...this.tips, [which]: to };
        return 'pushed';
      }
      await this.look();
      const { tips, unreachable } = this;
      if (unreachable || !tips) return unreachable as Problem;
      const [first] = moves;
      const there = first && tips[first.which];
      if (there && there !== first.from && (await this.repository.contains(there, first.to))) return 'pushed';
      const cause = causeOf(result);
      if (moves.some(({ which, from }) => tips[which] !== from) || CONTENDED.test(cause)) return 'lost';
      return this.refusal(cause);
    });
  }

  refusal(cause: string): Problem {
    return problem(
      'push_refused',
      null,
      `${this.name} refused the push: ${cause}`,
      'Let this user push to the branch and to refs/kickoffd/*, or set git.branch to one that is not protected.',
    );
  }

  /** Gives a process that is stopping this long for its last commands, and leaves none running. */
  async within(ms: number, act: () => Promise<void>): Promise<void> {
    const timer = setTimeout(() => this.stopping.abort(), ms);
    await act().finally(async () => {
      clearTimeout(timer);
      const { unreachable } = this;
      this.stopping.abort();
      await this.turns(() => undefined);
      [this.stopping, this.unreachable] = [new AbortController(), unreachable];
    });
  }
}
