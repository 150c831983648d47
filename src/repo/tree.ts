import { join } from 'node:path';
import { WATCHED_ROOTS } from '../core/paths.js';
import { bytesAt, filesBelow } from './files.js';
import { git, records, tryGit } from './git.js';
import type { Repository } from './repository.js';

const EXECUTABLE = '100755';

function isWatched(path: string): boolean {
  return WATCHED_ROOTS.some((root) => path.startsWith(root) && path[root.length] === '/');
}

/** Where the accepted version of an ignored file is kept, in place of a commit. */
export function shadowOf(repository: Repository, path = ''): string {
  return join(repository.localDir, 'ignored', path);
}

/** A path that differs between two trees. An ID is null where it is absent. */
export interface Difference {
  readonly path: string;
  readonly mode: string;
  readonly id: string | null;
  readonly oldMode: string;
  readonly oldId: string | null;
}

/** Reads git's raw diff format, as printed with -z and without renames. */
export function parseDifferences(listing: string): Difference[] {
  const fields = records(listing);
  return fields.flatMap((field, index) => {
    if (index % 2 === 1) return [];
    const [oldMode = '', mode = '', ...ids] = field.slice(1).split(' ');
    const [oldId = null, id = null] = ids.map((one) => (/^0+$/.test(one) ? null : one));
    return { path: fields[index + 1] as string, mode, id, oldMode, oldId };
  });
}

export async function differences(repository: Repository, from: string | null, to: string): Promise<Difference[]> {
  const args = ['diff-tree', '-r', '-z', '--no-renames', '--ignore-submodules=none', from ?? repository.emptyTree, to];
  return parseDifferences(await git(repository.root, args));
}

/** What the branch holds: the watched trees in memory, other paths on demand, and our copies of ignored files. */
export class Tree {
  /** Null before the first commit. */
  tip: string | null = null;
  private readonly ids = new Map<string, string | undefined>();
  private readonly executables = new Set<string>();
  private shadows: Map<string, string> | undefined;

  constructor(private readonly repository: Repository) {}

  private set(path: string, mode: string, id: string | undefined): void {
    if (id === undefined && isWatched(path)) this.ids.delete(path);
    else this.ids.set(path, id);
    if (mode === EXECUTABLE) this.executables.add(path);
    else this.executables.delete(path);
  }

  private async load(tip: string, paths: readonly string[]): Promise<void> {
    const listing = await git(this.repository.root, [
      '--literal-pathspecs',
      'ls-tree',
      '-r',
      '-z',
      tip,
      '--',
      ...paths,
    ]);
    for (const record of records(listing)) {
      const tab = record.indexOf('\t');
      this.set(record.slice(tab + 1), record.slice(0, 6), record.slice(record.indexOf(' ', 7) + 1, tab));
    }
  }

  /** Follows the branch. Gives the paths that changed, or nothing if that is not known. */
  async moveTo(tip: string | null): Promise<string[] | undefined> {
    if (tip === this.tip) return [];
    const changed = tip && this.tip && (await differences(this.repository, this.tip, tip).catch(() => undefined));
    if (!changed) {
      this.ids.clear();
      this.tip = null;
      if (tip) await this.load(tip, WATCHED_ROOTS);
      this.tip = tip;
      return undefined;
    }
    for (const { path, mode, id } of changed)
      if (isWatched(path) || this.ids.has(path)) this.set(path, mode, id ?? undefined);
    this.tip = tip;
    return changed.map(({ path }) => path);
  }

  /** Takes note of our own commit, which saves asking git about it. */
  advance(
    tip: string | null,
    entries: readonly { path: string; id: string | null }[],
    ignored: ReadonlySet<string>,
  ): void {
    this.tip = tip;
    for (const { path, id } of entries) {
      if (!ignored.has(path)) this.set(path, this.modeOf(path), id ?? undefined);
      if (id && ignored.has(path)) this.ignored.set(path, id);
      else this.ignored.delete(path);
    }
  }

  /** The files that were written but, being ignored, not committed, with the IDs of their accepted versions. */
  get ignored(): Map<string, string> {
    const { repository } = this;
    this.shadows ??= new Map(
      filesBelow(shadowOf(repository)).map((path) => [
        path,
        repository.hash(bytesAt(shadowOf(repository, path)) ?? Buffer.alloc(0)),
      ]),
    );
    return this.shadows;
  }

  forgetIgnored(): void {
    this.shadows = undefined;
  }

  /** The blob ID in the commit itself. */
  async trackedId(path: string): Promise<string | undefined> {
    if (this.tip && !isWatched(path) && !this.ids.has(path)) {
      await this.load(this.tip, [path]);
      if (!this.ids.has(path)) this.ids.set(path, undefined);
    }
    return this.ids.get(path);
  }

  async id(path: string): Promise<string | undefined> {
    return (await this.trackedId(path)) ?? this.ignored.get(path);
  }

  modeOf(path: string): string {
    return this.executables.has(path) ? EXECUTABLE : '100644';
  }

  /** A blob as it would be checked out at a path. */
  async blob(id: string, path: string): Promise<Buffer | undefined> {
    const { ok, stdout } = await tryGit(this.repository.root, [
      'cat-file',
      '--filters',
      `--path=${path}`,
      '--end-of-options',
      id,
    ]);
    return ok ? stdout : undefined;
  }

  async bytes(path: string): Promise<Buffer | undefined> {
    const id = await this.trackedId(path);
    return id ? this.blob(id, path) : bytesAt(shadowOf(this.repository, path));
  }

  /** The versions that a path has had on the branch, newest first. */
  async versions(path: string, most: number): Promise<Buffer[]> {
    if (!this.tip) return [];
    const options = [
      '--format=',
      '--raw',
      '--no-abbrev',
      '--no-renames',
      '--no-show-signature',
      '--full-history',
      '--root',
      `-n${most}`,
    ];
    const log = await git(this.repository.root, ['--literal-pathspecs', 'log', ...options, this.tip, '--', path]);
    const versions: Buffer[] = [];
    for (const [, id = ''] of log.matchAll(/^:\d+ \d+ \w+ (\w+) [AM]/gm)) {
      const bytes = await this.blob(id, path);
      if (bytes) versions.push(bytes);
    }
    return versions;
  }
}
