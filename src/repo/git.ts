import { devNull } from 'node:os';
import { finished } from 'node:stream/promises';
import { simpleGit } from 'simple-git';
import { messageOf } from '../core/problem.js';

export interface GitOptions {
  readonly input?: string | Buffer;
  readonly env?: Readonly<Record<string, string>>;
  /** Lets the repository's hooks run. They are tracked scripts often enough that a push could otherwise run code. */
  readonly hooks?: boolean;
  readonly signal?: AbortSignal;
  /** Ends it when it has printed nothing for this long. */
  readonly idleMs?: number;
}

export interface GitResult {
  readonly ok: boolean;
  readonly stdout: Buffer;
  readonly stderr: string;
}

/** A git command that had to succeed and did not: a full disk, a damaged repository, a missing signing key. */
class GitFailure extends Error {
  /** Like those of the system's own errors, which commands report without a stack. */
  readonly code = 'EGIT';
}

/** Set when kickoff is called from a hook; they would point our commands at the caller's index or folder. */
const LOCATING = /^GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR|OBJECT_DIRECTORY|QUARANTINE_PATH|\w+_PATHSPECS)$/;
const NOTHING = Buffer.alloc(0);

/** Runs git and reports how it ended. The user's own environment and configuration apply. */
export async function tryGit(folder: string, args: readonly string[], options: GitOptions = {}): Promise<GitResult> {
  const inherited = Object.entries(process.env).filter(([name]) => !LOCATING.test(name));
  const env = { ...Object.fromEntries(inherited), GIT_TERMINAL_PROMPT: '0', GIT_OPTIONAL_LOCKS: '0', ...options.env };
  let result: { exitCode: number; stdOut: Buffer[]; stdErr: Buffer[] } | undefined;
  let drained: Promise<unknown> | undefined;
  const idle = options.idleMs ? new AbortController() : undefined;
  const timer = idle && setTimeout(() => idle.abort(), options.idleMs);
  const signal =
    idle && options.signal ? AbortSignal.any([idle.signal, options.signal]) : (idle?.signal ?? options.signal);
  try {
    await simpleGit({
      baseDir: folder,
      config: options.hooks ? [] : [`core.hooksPath=${devNull}`],
      allowConfig: ['*'],
      allowEnvironment: Object.keys(env),
      unsafe: { allowUnsafeConfigEnvCount: true, allowAbbreviatedOptions: true },
      abort: signal,
      input: () => options.input,
      errors(_error, outcome) {
        result = outcome;
        return undefined;
      },
    })
      .env(env)
      .outputHandler((_command, stdout, stderr) => {
        if (timer) stderr.on('data', () => timer.refresh());
        // simple-git waits 50 ms after a command that printed nothing; an empty chunk counts as output.
        stdout.once('end', () => stdout.emit('data', NOTHING));
        // It also stops listening 50 ms after the exit, which a busy event loop can reach before the last chunk.
        drained = finished(stdout).catch(() => undefined);
      })
      .raw([...args]);
  } catch (error) {
    return { ok: false, stdout: NOTHING, stderr: signal?.aborted ? '' : messageOf(error) };
  } finally {
    clearTimeout(timer);
  }
  if (!signal?.aborted) await drained;
  return {
    ok: result?.exitCode === 0,
    stdout: Buffer.concat(result?.stdOut ?? []),
    stderr: Buffer.concat(result?.stdErr ?? [])
      .toString()
      .trim(),
  };
}

/** Runs git and gives what it printed; throws `GitFailure` unless it succeeds. */
export async function git(folder: string, args: readonly string[], options?: GitOptions): Promise<string> {
  const { ok, stdout, stderr } = await tryGit(folder, args, options);
  if (!ok)
    throw new GitFailure(
      `git ${args.find((word) => /^[a-z-]+$/.test(word) && !word.startsWith('-'))} failed: ${stderr || 'it was interrupted'}`,
    );
  return stdout.toString();
}

/** The records of output that was asked for with -z. */
export function records(output: string): string[] {
  return output.split('\0').slice(0, -1);
}
