import fs from 'node:fs';
import { oneLine } from '../core/escape.js';
import { isProblem, type Problem, problem } from '../core/problem.js';
import { git, tryGit } from './git.js';
import type { Repository } from './repository.js';
import { Rules } from './rules.js';
import type { Staging } from './staging.js';
import type { Placement, Transaction } from './transaction.js';
import { type Difference, differences } from './tree.js';
import { Worktree } from './worktree.js';

/** A move of the checked-out branch to a commit that exists. */
export interface Move {
  readonly branch: string;
  readonly from: string | null;
  readonly to: string;
  /** For the reflog. */
  readonly reason: string;
  /** Uncommitted files that `to` has taken in, as the hashes of their bytes by path. */
  readonly consumed?: Readonly<Record<string, string>>;
}

const PLAIN_FILE = /^(100...|000000)$/;
/** Larger files are left to git, which does not hold them in memory. */
const LARGEST_BYTES = 2 ** 26;

function inTheWay(path: string | null, cause: string): Problem {
  const remedy = 'Commit your version or move it away, then run "git pull".';
  return problem('uncommitted_in_the_way', path, `Pushed commits cannot be brought in: ${cause}`, remedy);
}

/** Links, submodules and folders that become files are git's to check out. */
async function fastForward({ root }: Repository, { to, reason }: Move): Promise<Problem | undefined> {
  const options = ['--ff-only', '--no-autostash', '--no-overwrite-ignore', '--quiet'];
  const { ok, stderr } = await tryGit(root, ['merge', ...options, to], { env: { GIT_REFLOG_ACTION: reason } });
  return ok ? undefined : inTheWay(null, oneLine(stderr, 300));
}

/** What is in each changed file's place now, if all of it may go. */
async function survey(
  repository: Repository,
  changed: readonly Difference[],
  { consumed = {} }: Move,
): Promise<Map<string, string | null> | 'unusual' | Problem> {
  const [worktree, rules] = [new Worktree(repository), new Rules(repository)];
  const hashes = new Map<string, string | null>();
  for (const { path, mode, oldMode, id, oldId } of changed) {
    const bytes = worktree.read(path, LARGEST_BYTES);
    if (isProblem(bytes) || !PLAIN_FILE.test(mode) || !PLAIN_FILE.test(oldMode)) return 'unusual';
    const hash = bytes ? repository.hash(bytes) : null;
    const isKnown =
      !bytes || [oldId, id, consumed[path]].includes(hash) || [oldId, id].includes(await rules.idOf(path, bytes));
    if (!isKnown) return inTheWay(path, 'they change this file, and so have you.');
    const obstacle = worktree.unwritable(path);
    if (obstacle) return obstacle;
    hashes.set(path, hash);
  }
  return hashes;
}

/**
 * Brings branch, index and files to another commit, as safely against a crash as one of our own commits is.
 * Unlike `git pull` it is not stopped by an untracked file that the commit holds byte for byte.
 */
export async function follow(
  repository: Repository,
  { transaction, staging }: { transaction: Transaction; staging: Staging },
  move: Move,
): Promise<'stale' | Problem | undefined> {
  const { branch, from, to, reason, consumed = {} } = move;
  const changed = await differences(repository, from, to);
  const hashes = await survey(repository, changed, move);
  if (hashes === 'unusual') return fastForward(repository, move);
  if (isProblem(hashes)) return hashes;
  if (!(await transaction.beginAt(branch, from))) return 'stale';
  const staged = await staging.ids(from);
  const clash = changed.find(({ path, id }) => staged.has(path) && staged.get(path) !== id);
  if (clash) return inTheWay(clash.path, 'they change this file, and you have staged another version.');
  await staging.write(changed);
  const input = changed.flatMap(({ path, id }) => (id ? `${path}\0` : [])).join('');
  const env = { GIT_INDEX_FILE: transaction.indexCopy };
  const folder = `${transaction.stage}/checkout/`;
  fs.rmSync(folder, { recursive: true, force: true });
  if (input) await git(repository.root, ['checkout-index', `--prefix=${folder}`, '-z', '--stdin'], { input, env });
  const placements = changed.map(({ path, id }): Placement => {
    return {
      target: repository.path(path),
      bytes: null,
      staged: id ? folder + path : undefined,
      over: hashes.get(path),
    };
  });
  for (const [path, over] of Object.entries(consumed)) {
    if (hashes.has(path) || (await repository.resolve(`${to}:${path}`))) continue;
    placements.push({ target: repository.path(path), bytes: null, over });
  }
  await transaction.prepare(placements);
  return (await transaction.complete(branch, from, to, reason, false)) ? undefined : 'stale';
}
