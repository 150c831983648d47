import fs from 'node:fs';
import { join, resolve } from 'node:path';
import { type Problem, problem } from '../core/problem.js';
import { bytesAt, writeAtomically } from '../repo/files.js';
import { tryGit } from '../repo/git.js';
import type { Repository } from '../repo/repository.js';

const HEADER = `#!/bin/sh
# Wakes the kickoffd of each clone below when a branch is pushed. "kickoff hook" keeps this file.
case "$(cat)" in *" refs/heads/"*) ;; *) exit 0 ;; esac
`;

function bellOf(repository: Repository): string {
  return join(repository.stateDir, 'bell');
}

/** Calls `pushed` whenever the hook rings. Gives the function that stops listening. */
export function listenForHook(repository: Repository, pushed: () => void): () => void {
  const bell = bellOf(repository);
  fs.appendFileSync(bell, '');
  const watcher = fs.watch(bell, pushed).on('error', () => undefined);
  return () => watcher.close();
}

/** Adds this clone to the `post-receive` hook of a repository on this machine, or takes it out. Gives the hook's path. */
export async function setHook(repository: Repository, target: string, wanted: boolean): Promise<string | Problem> {
  const folder = resolve(repository.root, target.replace(/^file:\/\//, ''));
  const query = ['rev-parse', '--path-format=absolute', '--git-path', 'hooks/post-receive'];
  const env = { GIT_CEILING_DIRECTORIES: resolve(folder, '..') };
  const found = fs.existsSync(folder) ? await tryGit(folder, query, { hooks: true, env }) : undefined;
  if (!found?.ok) {
    const remedy = 'Name the folder of the repository that people push to. For one elsewhere, set up server.webhook.';
    return problem('no_repository', null, 'The remote is not a git repository on this machine.', remedy);
  }
  const hook = found.stdout.toString().trim();
  const line = `{ echo > '${bellOf(repository).replaceAll("'", "'\\''")}'; } 2>/dev/null || true\n`;
  const text = bytesAt(hook)?.toString() ?? HEADER;
  if (text.includes(line) === wanted) return hook;
  if (!text.startsWith(HEADER)) {
    const remedy = `${wanted ? 'Add this line to it' : 'Take this line out'}: ${line.trim()}`;
    return problem('foreign_hook', hook, 'This hook is not one that kickoffd wrote, so it is left as it is.', remedy);
  }
  const next = wanted ? text + line : text.replace(line, '');
  if (next === HEADER) fs.rmSync(hook);
  else {
    writeAtomically(hook, next);
    fs.chmodSync(hook, 0o755);
  }
  return hook;
}
