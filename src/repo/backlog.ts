import { isProblem, type Problem } from '../core/problem.js';
import { type Content, writeCommit } from './commit-object.js';
import { git } from './git.js';
import type { Repository } from './repository.js';
import { type Difference, differences } from './tree.js';

/** The reflog says who made a commit. Its author would not: a commit that the user amends keeps ours. */
export const OUR_ENTRY = 'kickoffd: ';
/** This entry vouches for every commit below it too. */
export const REPLAY_ENTRY = `${OUR_ENTRY}replay`;

/** The branch's commits that the remote lacks, oldest first, and whether kickoffd made every one of them. */
export async function backlogOf(
  { root }: Repository,
  branch: string,
  tip: string,
  published: string | null,
): Promise<{ commits: string[]; isOurs: boolean }> {
  const above = async (...bases: (string | null | undefined)[]): Promise<string[]> =>
    (await git(root, ['rev-list', '--reverse', tip, ...bases.flatMap((base) => (base ? `^${base}` : [])), '--']))
      .split('\n')
      .slice(0, -1);
  const commits = await above(published);
  const format = ['--walk-reflogs', '--no-show-signature', '--format=%H %gs', `-n${commits.length + 100}`];
  const entries = (await git(root, ['log', ...format, `refs/heads/${branch}`, '--']))
    .split('\n')
    .map((line) => ({ id: line.slice(0, tip.length), reason: line.slice(tip.length + 1) }));
  const ours = new Set(entries.flatMap(({ id, reason }) => (reason.startsWith(OUR_ENTRY) ? id : [])));
  const replayed = entries.find(({ reason }) => reason === REPLAY_ENTRY)?.id;
  return { commits, isOurs: (replayed ? await above(published, replayed) : commits).every((id) => ours.has(id)) };
}

/** Makes our commits again on top of another, with the same files and messages. Moves no ref. */
export async function replay(
  repository: Repository,
  commits: readonly string[],
  onto: string,
  /** Other bytes for a file that a commit changes, if it needs them. */
  revise: (change: Difference) => Promise<Buffer | undefined>,
): Promise<string | Problem> {
  let parent = onto;
  for (const commit of commits) {
    const changed = await differences(repository, `${commit}^`, commit);
    const message = await git(repository.root, [
      'log',
      '-1',
      '--no-show-signature',
      '--format=format:%B',
      commit,
      '--',
    ]);
    const contents: Content[] = [];
    for (const change of changed) {
      const bytes = (await revise(change)) ?? null;
      contents.push({ ...change, bytes, id: bytes ? repository.hash(bytes) : change.id });
    }
    const made = await writeCommit(repository, { parent, contents, message }, false);
    if (isProblem(made)) return made;
    parent = made;
  }
  return parent;
}
