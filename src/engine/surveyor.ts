import fs from 'node:fs';
import { join } from 'node:path';
import { LIMITS } from '../core/limits.js';
import { folderOf, WATCHED_ROOTS } from '../core/paths.js';
import { isProblem } from '../core/problem.js';
import { isDocument, isSurveyed, type Survey } from '../core/survey.js';
import { bytesAt, removeFile } from '../repo/files.js';
import { git, records } from '../repo/git.js';
import type { Dependencies } from './dependencies.js';
import type { Snapshot } from './snapshot.js';
import type { Workspace } from './workspace.js';

/** No path starts with a slash. */
const DEPENDENCY = '/documents';
/** Past this many paths, one listing by git is cheaper than a look at each. */
const MOST_LOOKS = 200;
const MOST_FINDINGS = 500_000;

/** Keeps the list of documents current. It costs nothing until a key asks for it, and reads only what git has not hashed. */
export class Surveyor implements Survey {
  versions = new Map<string, string>();
  /** The files that had to be read, as they were then. */
  private readonly hashed = new Map<string, { stamp: string; id: string }>();
  /** What may have changed; nothing if everything may have. */
  private touched: Set<string> | undefined;
  private findings: Map<string, string> | undefined;

  /** With `remembers` off, findings are not written down. */
  constructor(
    private readonly workspace: Workspace,
    private readonly dependencies: Dependencies,
    private readonly remembers: boolean,
  ) {}

  private get findingsFile(): string {
    return join(this.workspace.repository.stateDir, 'findings.v1');
  }

  recall(id: string): string | undefined {
    if (!this.findings) {
      const lines = (bytesAt(this.findingsFile)?.toString() ?? '').matchAll(/^(\w+) (\w*)\.$/gm);
      this.findings = new Map(Array.from(lines, ([, known = '', finding = '']) => [known, finding]));
      if (this.remembers && this.findings.size > MOST_FINDINGS) removeFile(this.findingsFile);
    }
    return this.findings.get(id);
  }

  note(id: string, finding: string): void {
    if (this.recall(id) === finding) return;
    this.findings?.set(id, finding);
    try {
      if (this.remembers) fs.appendFileSync(this.findingsFile, `${id} ${finding}.\n`);
    } catch {
      // The next process reads the document again.
    }
  }

  /** Takes note that some files or folders, or all, may have changed. */
  touch(paths?: Iterable<string>): void {
    const own = paths && [...paths].filter(isSurveyed);
    if (own?.length === 0) return;
    for (const path of own ?? []) this.touched?.add(path);
    if (!own || (this.touched?.size ?? 0) > MOST_LOOKS) this.touched = undefined;
    this.dependencies.invalidate(DEPENDENCY);
  }

  async surveyFor(key: string, snapshot: Snapshot): Promise<Survey> {
    this.dependencies.record(key, DEPENDENCY);
    const paths = this.touched && this.below(this.touched, snapshot);
    this.touched = undefined;
    if (paths) for (const path of paths) await this.look(path, snapshot);
    else await this.listAll(snapshot);
    this.touched = new Set();
    return this;
  }

  /** The documents at or under some paths, whose folders are watched from now on; nothing if there are too many. */
  private below(tops: ReadonlySet<string>, { worktree }: Snapshot): string[] | undefined {
    const paths = new Set(tops);
    for (const path of paths) {
      if (paths.size > MOST_LOOKS) return undefined;
      if (!isSurveyed(path) || !worktree.look(path).stats?.isDirectory()) continue;
      this.dependencies.watch(path);
      for (const entry of worktree.list(path)) paths.add(`${path}/${entry.replace(/\/$/, '')}`);
    }
    return [...paths].filter(isDocument);
  }

  private async look(path: string, { worktree, rules }: Snapshot): Promise<void> {
    const { stamp } = worktree.look(path);
    if (this.hashed.get(path)?.stamp !== stamp) {
      const bytes = worktree.read(path, LIMITS.documentBytes);
      if (!bytes || isProblem(bytes)) this.hashed.delete(path);
      else this.hashed.set(path, { stamp, id: await rules.idOf(path, bytes, await this.workspace.tree.id(path)) });
    }
    const id = this.hashed.get(path)?.id;
    if (id) this.versions.set(path, id);
    else this.versions.delete(path);
  }

  private async listAll(snapshot: Snapshot): Promise<void> {
    const options = ['-z', '-t', '--stage', '--modified', '--others'];
    const listing = await git(this.workspace.repository.root, ['ls-files', ...options, '--', ...WATCHED_ROOTS]);
    const unhashed = new Set<string>();
    this.versions = new Map();
    for (const record of records(listing)) {
      // "H <mode> <id> <stage>\t<path>" for what the index holds, "C …" if the file differs, "? <path>" if it is not there.
      const path = record.slice(record[0] === '?' ? 2 : record.indexOf('\t') + 1);
      if (!isDocument(path)) continue;
      this.dependencies.watch(folderOf(path));
      if (record.startsWith('H 100')) this.versions.set(path, record.slice(9, record.indexOf(' ', 9)));
      else unhashed.add(path);
    }
    for (const path of this.hashed.keys()) if (!unhashed.has(path)) this.hashed.delete(path);
    for (const path of unhashed) await this.look(path, snapshot);
    // git lists no empty folder. Deeper ones are left to the scans.
    const foldersIn = (folder: string): string[] =>
      snapshot.worktree
        .list(folder)
        .flatMap((entry) => (entry.endsWith('/') ? `${folder}/${entry.slice(0, -1)}` : []))
        .filter(isSurveyed);
    for (const top of WATCHED_ROOTS.flatMap(foldersIn))
      for (const folder of [top, ...foldersIn(top)]) this.dependencies.watch(folder);
  }
}
