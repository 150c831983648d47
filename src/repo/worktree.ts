import fs from 'node:fs';
import { MIB } from '../core/limits.js';
import { repositoryPath } from '../core/names.js';
import { folderOf } from '../core/paths.js';
import { isProblem, type Problem, problem } from '../core/problem.js';
import { codeOf, entriesAt, stampOf, statOf } from './files.js';
import type { Repository } from './repository.js';

export interface Sighting {
  /** The path whose change would alter this answer: the one asked for, or the first folder above it that is missing. */
  readonly at: string;
  readonly stamp: string;
  readonly stats?: fs.Stats;
  readonly refusal?: Problem;
}

export function tooLarge(path: string, limit: number): Problem {
  return problem('too_large', path, `It is larger than ${limit / MIB} MiB, which is the limit.`, 'Shorten it.');
}

/** Safe reads of the work tree, for the length of one pass: nothing through a link, nothing outside, nothing too large. */
export class Worktree {
  private readonly sightings = new Map<string, Sighting>();

  constructor(private readonly repository: Repository) {}

  look(path: string): Sighting {
    let sighting = this.sightings.get(path);
    if (!sighting) {
      sighting = this.sight(path);
      this.sightings.set(path, sighting);
    }
    return sighting;
  }

  private sight(path: string): Sighting {
    if (/(^|\/)\.\.?(\/|$)|(^|\/)\.git(\/|$)|^\/|\0/i.test(path)) {
      const inside = repositoryPath(path, null);
      return isProblem(inside) ? { at: '', stamp: '', refusal: inside } : this.look(inside === '.' ? '' : inside);
    }
    if (path.includes('/')) {
      const above = this.look(folderOf(path));
      if (!above.stats) return above;
      if (!above.stats.isDirectory()) {
        return {
          at: above.at,
          stamp: above.stamp,
          refusal: problem('not_a_folder', above.at, 'It is a file where a folder is needed.', 'Move it away.'),
        };
      }
    }
    const stats = statOf(this.repository.path(path));
    const stamp = stampOf(stats);
    if (!stats?.isSymbolicLink()) return { at: path, stamp, stats };
    return {
      at: path,
      stamp,
      refusal: problem(
        'symbolic_link',
        path,
        'It is a symbolic link, and links are not followed.',
        'Put the file itself there.',
      ),
    };
  }

  read(path: string, limit: number): Buffer | Problem | undefined {
    const { stats, refusal } = this.look(path);
    if (!stats) return refusal;
    if (!stats.isFile()) return problem('not_a_file', path, 'It is not a regular file.', 'Put a text file there.');
    if (stats.size > limit) return tooLarge(path, limit);
    let descriptor: number | undefined;
    try {
      descriptor = fs.openSync(
        this.repository.path(path),
        fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK,
      );
      return fs.readFileSync(descriptor);
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return undefined;
      return problem('unreadable', path, `It cannot be read (${codeOf(error)}).`, 'Check its permissions.');
    } finally {
      if (descriptor !== undefined) fs.closeSync(descriptor);
    }
  }

  /** A folder's entries; folders end in a slash. */
  list(folder: string): string[] {
    if (!this.look(folder).stats?.isDirectory()) return [];
    return entriesAt(this.repository.path(folder)).map((entry) =>
      entry.isDirectory() ? `${entry.name}/` : entry.name,
    );
  }

  /** Why no file can be put at a path, if none can. */
  unwritable(path: string): Problem | undefined {
    const { at, refusal } = this.look(path);
    if (refusal) return refusal;
    const folder = folderOf(at);
    try {
      fs.accessSync(this.repository.path(folder), fs.constants.W_OK);
      return undefined;
    } catch (error) {
      return problem(
        'read_only',
        folder || '.',
        `Nothing can be written in this folder (${codeOf(error)}).`,
        'Make it writable.',
      );
    }
  }
}
