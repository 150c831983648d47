import { isUtf8 } from 'node:buffer';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { MIB } from '../core/limits.js';
import { SECRET_FILE } from '../core/secret-files.js';
import type { Place } from './driver.js';
import { runProcess } from './process.js';

const FILE_BYTES = MIB;
const TOTAL_BYTES = 64 * MIB;

/** Whatever an agent would take for its own settings, hooks or instructions. */
const AGENT_FILES =
  /^(?:\.(?:claude|codex|gemini|agents|git)|\.mcp\.json|\.claude\.json|\.geminiignore|(?:claude|agents|gemini)(?:\.\w+)?\.md)$/i;

interface Blob {
  readonly id: string;
  readonly size: number;
  readonly path: string;
}

function isShown(path: string): boolean {
  return !SECRET_FILE.test(path) && path.split(/[\\/]/).every((part) => part !== '..' && !AGENT_FILES.test(part));
}

/** Small files first, so that a repository past the limit loses its bulkiest ones. Links and submodules are left out. */
function choose(listing: string): Blob[] {
  let total = 0;
  return listing
    .split('\0')
    .flatMap((line) => {
      const [, id, size, path] = /^100\d{3} blob (\w+) +(\d+)\t(.+)$/s.exec(line) ?? [];
      return id && path && Number(size) <= FILE_BYTES && isShown(path) ? [{ id, size: Number(size), path }] : [];
    })
    .sort((a, b) => a.size - b.size)
    .filter(({ size }) => {
      total += size;
      return total <= TOTAL_BYTES;
    });
}

/**
 * Writes what an agent may read for research: the committed text files, redacted. It never sees the work tree, with
 * its untracked secrets, and no filter runs, so what the repository keeps encrypted stays so.
 */
export async function writeSnapshot({ root, env, redact }: Place, folder: string, signal: AbortSignal): Promise<void> {
  const git = { cwd: root, env, signal, limitBytes: TOTAL_BYTES };
  const head = await runProcess({ ...git, command: ['git', 'rev-parse', '--quiet', '--verify', 'HEAD'] });
  const hasNoCommit = head.exitCode === 1;
  if (hasNoCommit) return;
  const listing = await runProcess({ ...git, command: ['git', 'ls-tree', '-r', '-l', '-z', 'HEAD'] });
  if (listing.exitCode !== 0) throw new Error(`git cannot list the repository: ${listing.stderr}`);
  const blobs = choose(listing.stdout);
  const chunks: Buffer[] = [];
  const batch = await runProcess({
    ...git,
    command: ['git', 'cat-file', '--batch'],
    input: blobs.map(({ id }) => `${id}\n`).join(''),
    limitBytes: MIB,
    onOutput: (chunk) => void chunks.push(chunk),
  });
  if (batch.exitCode !== 0) throw new Error(`git cannot read the repository: ${batch.stderr}`);
  const all = Buffer.concat(chunks.splice(0));
  let offset = 0;
  for (const { path, size } of blobs) {
    signal.throwIfAborted();
    const start = all.indexOf('\n', offset) + 1;
    const bytes = all.subarray(start, start + size);
    offset = start + size + 1;
    if (bytes.includes(0) || !isUtf8(bytes)) continue;
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), await redact(bytes.toString()));
  }
}
