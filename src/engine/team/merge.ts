import { git } from '../../repo/git.js';
import type { Repository } from '../../repo/repository.js';
import type { Difference } from '../../repo/tree.js';
import { LEDGER_FILE, mergeLedgers } from '../../workflows/review/ledger.js';

/** Every host adds to the reviews' ledger. Where two sides have changed any other file, a person must choose. */
export function isMerged(path: string): boolean {
  return path === LEDGER_FILE;
}

/** The bytes that hold both sides' changes of one file, if there are any. */
export async function merged({ root }: Repository, ours: Difference, theirs?: Difference): Promise<Buffer | undefined> {
  if (!isMerged(ours.path) || !ours.id || !theirs?.id) return undefined;
  const read = (id: string): Promise<string> => git(root, ['cat-file', 'blob', id]);
  const text = mergeLedgers(await read(ours.id), await read(theirs.id));
  return text === undefined ? undefined : Buffer.from(text);
}
