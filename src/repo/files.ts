import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { basename, dirname, join } from 'node:path';

export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** What is at a path, without following a link there. */
export function statOf(path: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Changes whenever the file does. Empty for an absent one. */
export function stampOf(stats: fs.Stats | undefined): string {
  return stats ? `${stats.ino}:${stats.size}:${stats.ctimeMs}` : '';
}

export function stampOfFiles(paths: readonly string[]): string {
  return paths.map((path) => stampOf(statOf(path))).join();
}

export function bytesAt(path: string): Buffer | undefined {
  if (!fs.existsSync(path)) return undefined;
  try {
    return fs.readFileSync(path);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

/** One of our own records. They are written atomically, so one that does not parse was damaged and counts as lost. */
export function recordAt<T>(path: string): T | undefined {
  const bytes = bytesAt(path);
  try {
    return bytes && (JSON.parse(bytes.toString()) as T);
  } catch {
    return undefined;
  }
}

/** Readers see the old content or the new, never a part. `durable` also makes it survive a power cut. */
export function writeAtomically(
  path: string,
  content: string | Buffer,
  options: { durable?: boolean; modified?: Date } = {},
): void {
  fs.mkdirSync(dirname(path), { recursive: true });
  const temporary = join(dirname(path), `.${basename(path).slice(0, 40)}.${randomUUID().slice(0, 8)}.tmp`);
  try {
    fs.writeFileSync(temporary, content, { flush: options.durable });
    if (options.modified) fs.utimesSync(temporary, options.modified, options.modified);
    fs.renameSync(temporary, path);
  } catch (error) {
    fs.rmSync(temporary, { force: true });
    throw error;
  }
}

/** Gives a complete file a second name, unless that name is taken. */
export function linkExclusively(existing: string, path: string): boolean {
  try {
    try {
      fs.linkSync(existing, path);
    } catch (error) {
      if (codeOf(error) === 'EEXIST') throw error;
      // Some file systems have no hard links.
      fs.copyFileSync(existing, path, fs.constants.COPYFILE_EXCL);
    }
    return true;
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return false;
    throw error;
  }
}

export function removeFile(path: string): void {
  try {
    fs.unlinkSync(path);
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error;
  }
}

export function entriesAt(folder: string): fs.Dirent[] {
  try {
    return fs.readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** The files below a folder, relative to it. */
export function filesBelow(folder: string): string[] {
  return entriesAt(folder).flatMap((entry) =>
    entry.isDirectory() ? filesBelow(join(folder, entry.name)).map((path) => `${entry.name}/${path}`) : [entry.name],
  );
}
