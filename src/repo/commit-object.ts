import { join } from 'node:path';
import { oneLine } from '../core/escape.js';
import { isProblem, type Problem, problem } from '../core/problem.js';
import { bytesAt, removeFile, writeAtomically } from './files.js';
import { git, tryGit } from './git.js';
import type { Repository } from './repository.js';

/** A path's content in a commit. Without bytes the ID names a stored blob; without an ID the path is removed. */
export interface Content {
  readonly path: string;
  readonly mode: string;
  readonly bytes: Buffer | null;
  /** After git's filters. */
  readonly id: string | null;
}

export interface Draft {
  readonly parent: string | null;
  readonly contents: readonly Content[];
  readonly message: string;
}

const SCRATCH_REF = 'refs/kickoffd/scratch';
/** With their trees, these stay under the 100 objects up to which git unpacks an import. */
const FEW_FILES = 16;
const HOOK_TIMEOUT_MS = 600_000;
const SIGNING_TIMEOUT_MS = 60_000;

/** kickoffd is the author; the user is the committer, whose key may sign. */
function identity(repository: Repository): Record<`GIT_${'AUTHOR' | 'COMMITTER'}_${'NAME' | 'EMAIL'}`, string> {
  const clean = (text: string | undefined): string => oneLine(text ?? '').replace(/[<>]/g, '');
  const name = clean(process.env.GIT_COMMITTER_NAME ?? repository.setting('user.name')) || 'kickoffd';
  const email = clean(process.env.GIT_COMMITTER_EMAIL ?? repository.setting('user.email')) || 'kickoffd@localhost';
  return { GIT_AUTHOR_NAME: 'kickoffd', GIT_AUTHOR_EMAIL: email, GIT_COMMITTER_NAME: name, GIT_COMMITTER_EMAIL: email };
}

function timestamp(now: Date): string {
  const offset = Math.abs(now.getTimezoneOffset());
  const zone = String(Math.floor(offset / 60) * 100 + (offset % 60)).padStart(4, '0');
  return `${Math.floor(now.getTime() / 1000)} ${now.getTimezoneOffset() > 0 ? '-' : '+'}${zone}`;
}

/** One process writes the blobs, the changed trees and the commit, and moves no ref. */
export async function importCommit(repository: Repository, { parent, contents, message }: Draft): Promise<string> {
  const who = identity(repository);
  const when = timestamp(new Date());
  const stream: (string | Buffer)[] = [
    `commit ${SCRATCH_REF}\nmark :1\nauthor ${who.GIT_AUTHOR_NAME} <${who.GIT_AUTHOR_EMAIL}> ${when}\n`,
    `committer ${who.GIT_COMMITTER_NAME} <${who.GIT_COMMITTER_EMAIL}> ${when}\n`,
    `data ${Buffer.byteLength(message)}\n${message}\n${parent ? `from ${parent}\n` : ''}`,
  ];
  for (const { path, mode, bytes, id } of contents) {
    const name = `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
    if (bytes === null) stream.push(id ? `M ${mode} ${id} ${name}\n` : `D ${name}\n`);
    else if (repository.hash(bytes) === id)
      stream.push(`M ${mode} inline ${name}\ndata ${bytes.length}\n`, bytes, '\n');
    else {
      const stored = await git(repository.root, ['hash-object', '-w', `--path=${path}`, '--stdin'], { input: bytes });
      stream.push(`M ${mode} ${stored.trim()} ${name}\n`);
    }
  }
  stream.push(`\nget-mark :1\nreset ${SCRATCH_REF}\n\ndone\n`);
  const input = Buffer.concat(stream.map((part) => (typeof part === 'string' ? Buffer.from(part) : part)));
  // A small import's pack is unpacked and deleted at once, so flushing it to disk would protect nothing.
  const tuning = contents.length <= FEW_FILES ? ['core.fsync=-pack', 'pack.compression=0'] : ['pack.compression=1'];
  const args = [...tuning.flatMap((setting) => ['-c', setting]), 'fast-import', '--quiet', '--done'];
  return (await git(repository.root, args, { input })).trim();
}

export async function runHook(
  repository: Repository,
  name: string,
  args: string[] = [],
  env = {},
): Promise<Problem | undefined> {
  const options = { hooks: true, env, signal: AbortSignal.timeout(HOOK_TIMEOUT_MS) };
  const { ok, stderr } = await tryGit(
    repository.root,
    ['hook', 'run', '--ignore-missing', name, '--', ...args],
    options,
  );
  if (ok) return undefined;
  const said = oneLine(stderr.slice(-600)) || 'it gave no reason';
  return problem(
    'hook_refused',
    null,
    `The ${name} hook refused the commit: ${said}`,
    'Fix what it reports; the commit is then tried again.',
  );
}

/** Shows the hooks an index with our changes alone. Gives the message as they left it. */
async function passHooks(repository: Repository, commit: string, message: string): Promise<string | Problem> {
  const env = { GIT_INDEX_FILE: join(repository.localDir, 'hook-index') };
  const messageFile = join(repository.localDir, 'COMMIT_EDITMSG');
  removeFile(`${env.GIT_INDEX_FILE}.lock`);
  await git(repository.root, ['read-tree', commit], { env });
  writeAtomically(messageFile, message);
  const refusal =
    (await runHook(repository, 'pre-commit', [], env)) ??
    (await runHook(repository, 'prepare-commit-msg', [messageFile, 'message'], env)) ??
    (await runHook(repository, 'commit-msg', [messageFile], env));
  return refusal ?? (bytesAt(messageFile)?.toString() || message);
}

/** Makes the commit object, signed if git is set to sign, and past the hooks if they are trusted. */
export async function writeCommit(repository: Repository, draft: Draft, hooks: boolean): Promise<string | Problem> {
  const plain = await importCommit(repository, draft);
  const message = hooks ? await passHooks(repository, plain, draft.message) : draft.message;
  if (isProblem(message)) return message;
  const sign = repository.isOn('commit.gpgsign');
  if (!sign && message === draft.message) return plain;
  const args = [
    'commit-tree',
    ...(sign ? ['-S'] : []),
    ...(draft.parent ? ['-p', draft.parent] : []),
    `${plain}^{tree}`,
  ];
  const signal = AbortSignal.timeout(SIGNING_TIMEOUT_MS);
  return (await git(repository.root, args, { input: message, env: identity(repository), signal })).trim();
}
