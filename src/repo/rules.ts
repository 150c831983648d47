import { homedir } from 'node:os';
import { join } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { folderOf } from '../core/paths.js';
import { bytesAt } from './files.js';
import { git, records, tryGit } from './git.js';
import type { Repository } from './repository.js';

const CR = 13;

/**
 * What `.gitattributes` and `.gitignore` mean for our paths, read once for a pass.
 * git has the last word on both; it is spared a process wherever no rule could apply.
 */
export class Rules {
  private readonly converting = new Map<string, boolean>();
  private readonly ignoring = new Map<string, [folder: string, rules: Ignore][]>();

  constructor(private readonly repository: Repository) {}

  /** The texts of the rule files that a folder adds; the root also has the user's and the clone's. */
  private texts(folder: string, name: 'attributes' | 'ignore'): string {
    const { repository } = this;
    const files = [join(repository.path(folder), `.git${name}`)];
    if (folder === '') {
      const configured = repository.setting(name === 'ignore' ? 'core.excludesfile' : 'core.attributesfile');
      files.push(
        configured?.replace(/^~(?=\/)/, homedir()) ?? repository.userFile(name),
        join(repository.commonDir, 'info', name === 'ignore' ? 'exclude' : name),
      );
    }
    return files.map((file) => bytesAt(file) ?? '').join('\n');
  }

  /** Whether a filter or an encoding may apply in a folder. */
  mayFilter(folder: string): boolean {
    let result = this.converting.get(folder);
    if (result === undefined) {
      result =
        (folder !== '' && this.mayFilter(folderOf(folder))) ||
        /\s(filter=|ident\b|working-tree-encoding=)/.test(this.texts(folder, 'attributes'));
      this.converting.set(folder, result);
    }
    return result;
  }

  /** The blob ID that `git add` would give these bytes at this path. `committed` is a likely answer. */
  async idOf(path: string, bytes: Buffer, committed?: string): Promise<string> {
    const raw = this.repository.hash(bytes);
    if (raw === committed || bytes.length === 0) return raw;
    if (!this.mayFilter(folderOf(path))) {
      if (!bytes.includes(CR)) return raw;
      const unix = this.repository.hash(Buffer.from(bytes.toString('latin1').replaceAll('\r\n', '\n'), 'latin1'));
      if (unix === committed && this.repository.isOn('core.autocrlf')) return unix;
    }
    return (await git(this.repository.root, ['hash-object', `--path=${path}`, '--stdin'], { input: bytes })).trim();
  }

  private exclusions(folder: string): [string, Ignore][] {
    let result = this.ignoring.get(folder);
    if (!result) {
      const own = this.texts(folder, 'ignore').replace(/^!.*/gm, '');
      result = folder === '' ? [] : this.exclusions(folderOf(folder));
      if (/^[^#\s]/m.test(own)) result = [...result, [folder, ignore().add(own)]];
      this.ignoring.set(folder, result);
    }
    return result;
  }

  /** Those of some untracked paths that git is told to ignore. */
  async ignored(paths: readonly string[]): Promise<Set<string>> {
    const suspects = paths.filter((path) =>
      this.exclusions(folderOf(path)).some(([folder, rules]) =>
        rules.ignores(path.slice(folder ? folder.length + 1 : 0)),
      ),
    );
    if (suspects.length === 0) return new Set();
    const input = `${suspects.join('\0')}\0`;
    const { stdout } = await tryGit(this.repository.root, ['check-ignore', '--no-index', '-z', '--stdin'], { input });
    return new Set(records(stdout.toString()));
  }
}
