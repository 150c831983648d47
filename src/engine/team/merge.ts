import { git } from '../../repo/git.js';
import type { Repository } from '../../repo/repository.js';
import type { Difference } from '../../repo/tree.js';
import { LEDGER_FILE, mergeLedgers } from '../../workflows/review/ledger.js';

/**
 * The bytes that hold both sides' changes of one file. Only the reviews' ledger has any, as every host adds to it:
 * where two sides have changed another file, a person must choose.
 */
export async function merged({ root }: Repository, ours: Difference, theirs?: Difference): Promise<Buffer | undefined> {
  if (ours.path !== LEDGER_FILE || !ours.id || !theirs?.id) return undefined;
  const read = (id: string): Promise<string> => git(root, ['cat-file', 'blob', id]);
  const text = mergeLedgers(await read(ours.id), await read(theirs.id));
  return text === undefined ? undefined : Buffer.from(text);
}
