import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { resolve } from 'node:path';
import { LIMITS } from '../core/limits.js';
import { messageOf } from '../core/problem.js';
import { guard, signalGroups, treeOf, WINDOWS } from './process-tree.js';

export type Environment = Readonly<Record<string, string | undefined>>;

export interface Launch {
  readonly command: readonly string[];
  readonly cwd: string;
  /** The whole environment; nothing is inherited. */
  readonly env: Environment;
  /** Of each stream only this much is kept, from its end. */
  readonly limitBytes?: number;
  /**
   * For a process that matters only for its answer: nothing that it started outlives it or us, and it is ended when
   * its output passes the limit. Otherwise, what it leaves running in the background on purpose stays.
   */
  readonly contained?: boolean;
  /** Sees standard output as it comes; returning true ends the process. */
  readonly onOutput?: (chunk: Buffer) => boolean | undefined;
}

export interface Feed {
  readonly input?: string;
  readonly timeoutSeconds?: number;
  readonly signal?: AbortSignal;
}

export interface ProcessResult {
  /** When false, `stderr` says why. */
  readonly started: boolean;
  /** Null if it was killed, or never started. */
  readonly exitCode: number | null;
  readonly timedOut: boolean;
  readonly aborted: boolean;
  /** Whether standard output passed the limit. */
  readonly overflowed: boolean;
  readonly stdout: string;
  readonly stderr: string;
}

/** A process that waits for its input. */
export interface Started {
  alive(): boolean;
  write(text: string): void;
  /** Writes the rest of the input, closes it and waits for the end. The timeout counts from here. */
  finish(feed: Feed): Promise<ProcessResult>;
}

/** Between SIGTERM and SIGKILL. */
const GRACE_MS = 300;
/** How long after an exit to wait for pipes that a background process may hold open for ever. */
const DRAIN_MS = 200;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const NOT_STARTED = { started: false, exitCode: null, timedOut: false, aborted: false, overflowed: false, stdout: '' };

/** Arguments that start with ./ resolve against the repository's root. */
export function resolveCommand(command: readonly string[], root: string): string[] {
  return command.map((argument) => (argument.startsWith('./') ? resolve(root, argument) : argument));
}

class Tail {
  private readonly chunks: Buffer[] = [];
  private kept = 0;
  overflowed = false;

  constructor(private readonly limit: number) {}

  add(chunk: Buffer): void {
    this.chunks.push(chunk);
    this.kept += chunk.length;
    this.overflowed ||= this.kept > this.limit;
    if (this.kept <= 2 * this.limit) return;
    this.chunks.splice(0, this.chunks.length, this.bytes());
    this.kept = this.limit;
  }

  bytes(): Buffer {
    return Buffer.concat(this.chunks).subarray(Math.max(0, this.kept - this.limit));
  }
}

function neverStarted(cause: Promise<unknown>): Started {
  return {
    alive: () => false,
    write: () => {},
    finish: async () => ({ ...NOT_STARTED, stderr: messageOf(await cause) }),
  };
}

export function startProcess(launch: Launch): Started {
  const { command, cwd, env, contained, limitBytes = LIMITS.documentBytes } = launch;
  let child: ChildProcessWithoutNullStreams;
  try {
    child = spawn(command[0] ?? '', command.slice(1), { cwd, env, detached: !WINDOWS, windowsHide: true });
  } catch (error) {
    return neverStarted(Promise.resolve(error));
  }
  const failed = new Promise((done) => child.on('error', done));
  const { pid } = child;
  if (pid === undefined) return neverStarted(failed);

  const release = contained ? guard(pid) : undefined;
  const [stdout, stderr] = [new Tail(limitBytes), new Tail(limitBytes)];
  const alive = (): boolean => child.exitCode === null && child.signalCode === null;
  let doomed: number[] | undefined;
  let killer: NodeJS.Timeout | undefined;
  const stop = (): boolean => {
    if (doomed || !alive()) return false;
    doomed = treeOf(pid);
    signalGroups(doomed, 'SIGTERM');
    killer = setTimeout(signalGroups, GRACE_MS, doomed, 'SIGKILL');
    return true;
  };
  const keep = (chunk: Buffer): void => {
    stdout.add(chunk);
    if ((contained && stdout.overflowed) || launch.onOutput?.(chunk)) stop();
  };
  // A program need not read its input.
  child.stdin.on('error', () => {});
  child.stdout.on('data', keep);
  child.stderr.on('data', (chunk: Buffer) => stderr.add(chunk));

  const ended = new Promise<void>((done) => {
    let drain: NodeJS.Timeout | undefined;
    child.on('exit', () => {
      clearTimeout(killer);
      if (!WINDOWS && (doomed || contained)) signalGroups(doomed ?? [pid], 'SIGKILL');
      release?.();
      drain = setTimeout(() => setImmediate(done), DRAIN_MS);
    });
    child.on('close', () => {
      clearTimeout(drain);
      done();
    });
  });

  async function finish({ input, timeoutSeconds, signal }: Feed): Promise<ProcessResult> {
    let timedOut = false;
    let aborted = false;
    const abort = (): void => {
      aborted = stop();
    };
    const expire = (): void => {
      timedOut = stop();
    };
    const timer =
      timeoutSeconds === undefined ? undefined : setTimeout(expire, Math.min(timeoutSeconds * 1000, LONGEST_TIMER_MS));
    signal?.addEventListener('abort', abort);
    if (signal?.aborted) abort();
    else child.stdin.end(input);
    await ended;
    clearTimeout(timer);
    signal?.removeEventListener('abort', abort);
    child.stdin.destroy();
    for (const pipe of [child.stdout, child.stderr]) if (!pipe.destroyed) (pipe as Socket).unref();
    return {
      started: true,
      exitCode: doomed ? null : child.exitCode,
      timedOut,
      aborted,
      overflowed: stdout.overflowed,
      stdout: new TextDecoder().decode(stdout.bytes()),
      stderr: new TextDecoder().decode(stderr.bytes()),
    };
  }

  return { alive, write: (text) => void child.stdin.write(text), finish };
}

/** Runs a program without a shell and with its input closed. A timeout or an abort ends its whole process tree. */
export async function runProcess(options: Launch & Feed): Promise<ProcessResult> {
  if (options.signal?.aborted) return { ...NOT_STARTED, aborted: true, stderr: 'It was stopped before it started.' };
  return startProcess(options).finish(options);
}
