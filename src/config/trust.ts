import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import { isAbsolute, join, relative, resolve } from 'node:path';
import { toJson } from '../core/data.js';
import { digest } from '../core/names.js';
import { bytesAt, filesBelow, recordAt, statOf, writeAtomically } from '../repo/files.js';
import { userFolder } from './user.js';

/** What `kickoff trust` shows and stores. */
export interface Grant {
  /** The guarded sections, as they were written. */
  readonly sections: Readonly<Record<string, unknown>>;
  /** The SHA-256 of each repository file that a command names. */
  readonly scripts: Readonly<Record<string, string>>;
  /** The repository's ID. Pinned, so that a push cannot borrow another repository's ID along with its approvals. */
  readonly identity?: string;
}

export const NO_GRANT: Grant = { sections: {}, scripts: {} };

export function trustFile(root: string): string {
  return join(userFolder(), 'trust', `${digest(root, 32)}.json`);
}

export function storedGrant(root: string): Grant | undefined {
  return recordAt<Grant>(trustFile(root));
}

export function storeGrant(root: string, grant: Grant): void {
  writeAtomically(trustFile(root), toJson({ version: 1, root, ...grant }), { durable: true });
}

/** The same for the same grant on any machine, whatever the order of its keys. */
export function digestOf({ sections, scripts, identity }: Grant): string {
  const sorted = (_key: string, value: unknown): unknown =>
    value?.constructor === Object
      ? Object.fromEntries(Object.entries(value as object).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  return digest(JSON.stringify({ sections, scripts, identity }, sorted), 64);
}

/** Every `command` list in some configuration. */
export function commandsIn(value: unknown): string[][] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, child]) =>
    key === 'command' && Array.isArray(child) ? [child.map(String)] : commandsIn(child),
  );
}

/**
 * The repository files that a command names, with their hashes. Any argument may name one, also after an `=`;
 * interpreters find `tool.js` for `./tool`, and run a folder that is given as their first argument.
 */
export function scriptsOf(command: readonly string[], root: string): Record<string, string> {
  const scripts: Record<string, string> = {};
  const named = command.flatMap((argument, index) => {
    const path = argument.replace(/^-[^=]*=/, '');
    const isFolder =
      index === 1 && path.startsWith('./') && path.length > 2 && statOf(resolve(root, path))?.isDirectory();
    if (isFolder) return filesBelow(resolve(root, path)).map((file) => join(path, file));
    return command[index - 1] === '-m' ? [`${path.replaceAll('.', '/')}.py`] : [path, `${path}.js`];
  });
  for (const path of named) {
    const file = resolve(root, path);
    const inside = relative(root, file).replaceAll('\\', '/');
    if (
      inside.startsWith('../') ||
      isAbsolute(inside) ||
      !statOf(file) ||
      !statSync(file, { throwIfNoEntry: false })?.isFile()
    )
      continue;
    scripts[inside] = createHash('sha256')
      .update(bytesAt(file) ?? '')
      .digest('hex');
  }
  return scripts;
}
