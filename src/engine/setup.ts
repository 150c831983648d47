import fs from 'node:fs';
import { stringify } from 'yaml';
import { loadSetup } from '../config/load.js';
import { digestOf, type Grant, storeGrant } from '../config/trust.js';
import { approvalKeyFile, ownPublicKey } from '../config/user.js';
import { newIdentity } from '../core/identity.js';
import type { Language } from '../core/language.js';
import { LIMITS } from '../core/limits.js';
import { CONFIG_FILE, IDENTITY_FILE } from '../core/paths.js';
import { isProblem, type Problem, problem } from '../core/problem.js';
import { Committer, type Entry } from '../repo/commit.js';
import { filesBelow } from '../repo/files.js';
import { acquireLock } from '../repo/lock.js';
import { packagePath } from '../repo/package.js';
import { Rules } from '../repo/rules.js';
import { createKey } from '../repo/signatures.js';
import { Worktree } from '../repo/worktree.js';
import { alreadyRunning } from './daemon.js';
import type { Workspace } from './workspace.js';

export interface Initialised {
  readonly written: readonly string[];
  readonly commit: string | null;
  readonly publicKey: string;
  /** Whether the configuration in the repository is trusted now. One that was there before is left to `trust`. */
  readonly trusted: boolean;
}

const ATTRIBUTES_FILE = '.gitattributes';
/** git would merge a rollback and an approval of one state into a state that never was. */
const ATTRIBUTES = 'memory/kickoff/*/kickoff-state.json -merge\n.autopus/runs/*/state.json -merge\n';

export interface InitOptions {
  /** These two go into a new configuration; one that is there stays as it is. */
  readonly providers?: object;
  readonly language?: Language | 'auto';
  /** More files to add, by repository path. */
  readonly files?: ReadonlyMap<string, Buffer>;
}

function skeleton({ providers = {}, language = 'auto' }: InitOptions): Map<string, Buffer> {
  const config = fs
    .readFileSync(packagePath(CONFIG_FILE), 'utf8')
    .replace(/^providers: \{\}\n/m, () => stringify({ providers }))
    .replace(/^# language: auto/m, (comment) =>
      language === 'auto' ? comment : `language: ${language}`.padEnd(comment.length),
    );
  return new Map([
    [CONFIG_FILE, Buffer.from(config)],
    [IDENTITY_FILE, Buffer.from(newIdentity())],
    ...filesBelow(packagePath('memory')).map(
      (path) => [`memory/${path}`, fs.readFileSync(packagePath('memory', path))] as const,
    ),
  ]);
}

async function entriesFor(
  workspace: Workspace,
  files: ReadonlyMap<string, Buffer>,
  rules: Rules,
): Promise<{ entries: Entry[]; appends: boolean } | Problem> {
  const { repository, tree } = workspace;
  const worktree = new Worktree(repository);
  const entries: Entry[] = [];
  for (const [path, bytes] of files) {
    const { stats, refusal } = worktree.look(path);
    if (refusal) return refusal;
    if (!stats && !(await tree.id(path))) entries.push({ path, bytes, id: await rules.idOf(path, bytes), seen: null });
  }
  const old = worktree.read(ATTRIBUTES_FILE, LIMITS.controlBytes);
  if (isProblem(old) || old?.includes('kickoff-state.json')) return { entries, appends: false };
  const seen = old ? { hash: repository.hash(old), id: await rules.idOf(ATTRIBUTES_FILE, old) } : null;
  // Lines that the user has not committed are not ours to commit.
  if (seen?.id !== (await tree.id(ATTRIBUTES_FILE))) return { entries, appends: true };
  const bytes = Buffer.concat([
    old ?? Buffer.alloc(0),
    Buffer.from(`${old?.length && old.at(-1) !== 10 ? '\n' : ''}${ATTRIBUTES}`),
  ]);
  return {
    entries: [...entries, { path: ATTRIBUTES_FILE, bytes, id: await rules.idOf(ATTRIBUTES_FILE, bytes), seen }],
    appends: false,
  };
}

async function commitFiles(
  workspace: Workspace,
  files: ReadonlyMap<string, Buffer>,
): Promise<{ written: string[]; commit: string | null } | Problem> {
  const { repository, tree, setup } = workspace;
  const committer = new Committer(repository, tree);
  await committer.recover();
  const head = await repository.head();
  const branch = setup.config.git.branch ?? head.branch;
  const obstacle = repository.obstacle(head, branch) ?? repository.lockedIndex();
  if (obstacle) return { ...obstacle, remedy: 'Settle that, then run "kickoff init" again.' };
  await tree.moveTo(head.tip);
  const rules = new Rules(repository);
  const planned = await entriesFor(workspace, files, rules);
  if (isProblem(planned)) return planned;
  const { entries, appends } = planned;
  const message = 'kickoff: set up the repository\n';
  const result =
    entries.length === 0
      ? { commit: null }
      : await committer.commit({ branch: branch as string, entries, message, rules, hooks: setup.config.git.hooks });
  if (result === 'stale')
    return problem('git_busy', null, 'The repository changed meanwhile.', 'Run "kickoff init" again.');
  if (isProblem(result)) return result;
  if (appends) fs.appendFileSync(repository.path(ATTRIBUTES_FILE), `\n${ATTRIBUTES}`);
  return {
    written: [...entries.map(({ path }) => path), ...(appends ? [ATTRIBUTES_FILE] : [])],
    commit: result.commit,
  };
}

/** `kickoff init`: adds and commits what is missing, overwrites nothing, and trusts only what it wrote. */
export async function initialise(workspace: Workspace, options: InitOptions = {}): Promise<Initialised | Problem> {
  const { repository } = workspace;
  const failure = ownPublicKey() ? undefined : await createKey(approvalKeyFile());
  if (failure && !ownPublicKey()) return failure;
  const lock = acquireLock(repository, 'command');
  if (!('release' in lock)) return alreadyRunning(lock);
  const files = new Map([...skeleton(options), ...(options.files ?? [])]);
  const result = await commitFiles(workspace, files).finally(() => lock.release());
  if (isProblem(result)) return result;
  const { requested, trusted } = loadSetup(repository);
  const identity = trusted.identity ?? requested.identity;
  storeGrant(repository.root, result.written.includes(CONFIG_FILE) ? requested : { ...trusted, identity });
  workspace.reload();
  return { ...result, publicKey: ownPublicKey() ?? '', trusted: workspace.setup.untrusted.length === 0 };
}

/** What `kickoff trust` asks about. */
export interface TrustRequest {
  readonly grant: Grant;
  /** For KICKOFF_TRUST. */
  readonly digest: string;
  readonly changes: readonly { readonly name: string; readonly before: string; readonly after: string }[];
}

export function trustRequest({ setup, repository }: Workspace): TrustRequest | Problem {
  const { requested, trusted, untrusted, invalid } = setup;
  if (invalid) return invalid;
  const show = ({ sections, scripts, identity }: Grant, name: string): string => {
    if (name === IDENTITY_FILE) return identity ?? '';
    if (Object.hasOwn(scripts, name)) return `sha256 ${scripts[name]}`;
    return Object.hasOwn(sections, name) ? stringify(sections[name], { lineWidth: 0 }).trimEnd() : '';
  };
  const contentOf = (name: string): string =>
    Object.hasOwn(requested.scripts, name) ? `\n${fs.readFileSync(repository.path(name), 'utf8')}` : '';
  const changes = untrusted.map((name) => ({
    name,
    before: show(trusted, name),
    after: show(requested, name) + contentOf(name),
  }));
  return { grant: requested, digest: digestOf(requested), changes };
}

/** Stores exactly what was shown, whatever the files hold by now. */
export function grantTrust(workspace: Workspace, { grant }: TrustRequest): void {
  storeGrant(workspace.repository.root, grant);
  workspace.reload();
}
