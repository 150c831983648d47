import { spawn, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import type { Socket } from 'node:net';

export const WINDOWS = process.platform === 'win32';

/** Every process, as its ID and its parent's. */
function parentage(): number[][] {
  if (process.platform !== 'linux') {
    const listing = spawnSync('/bin/ps', ['-A', '-o', 'pid=,ppid='], { encoding: 'utf8' }).stdout ?? '';
    return listing.split('\n').map((line) => line.trim().split(/\s+/).map(Number));
  }
  return readdirSync('/proc')
    .filter(Number)
    .flatMap((pid) => {
      try {
        const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
        return [[Number(pid), Number(stat.slice(stat.lastIndexOf(')')).split(' ')[2])]];
      } catch {
        return [];
      }
    });
}

/** A running process and all below it. Agents start their tools in groups of their own, which a group's signal misses. */
export function treeOf(pid: number): number[] {
  const tree = new Set([pid]);
  const all = WINDOWS ? [] : parentage();
  for (const member of tree) for (const [child, parent] of all) if (child && parent === member) tree.add(child);
  return [...tree];
}

/** Signals the groups that these processes lead. Every other descendant is in one of them. */
export function signalGroups(pids: readonly number[], signal: 'SIGTERM' | 'SIGKILL'): void {
  for (const pid of pids) {
    try {
      if (WINDOWS) spawnSync('taskkill', ['/pid', String(pid), '/T', '/F'], { windowsHide: true });
      else process.kill(-pid, signal);
    } catch {
      // It leads no group, or has ended.
    }
  }
}

/** Remembers the last line that it was sent. Its input ends only when this process does, however that happens. */
const WATCHDOG = 'while read -r line; do groups=$line; done; for group in $groups; do kill -s KILL -- "-$group"; done';
const guarded = new Set<number>();
let watchdog: Socket | undefined;

/** Has a process group ended if this process dies first, even by SIGKILL. Returns the way to call that off. */
export function guard(pid: number): () => void {
  if (WINDOWS) return (): void => {};
  if (!watchdog) {
    const child = spawn('/bin/sh', ['-c', WATCHDOG], {
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
      cwd: '/',
      env: {},
    });
    const forget = (): void => {
      watchdog = undefined;
    };
    child.on('error', forget).on('exit', forget).unref();
    watchdog = (child.stdin as Socket | null)?.on('error', () => {}).unref();
  }
  const tell = (): unknown => watchdog?.write(`${[...guarded].join(' ')}\n`);
  guarded.add(pid);
  tell();
  return (): void => {
    guarded.delete(pid);
    tell();
  };
}
