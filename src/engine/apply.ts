import type { Change, Edit } from '../core/action.js';
import { ARCHIVE, baseName } from '../core/paths.js';
import { isProblem, type Problem, problem } from '../core/problem.js';
import { findSecrets, redact, type Secret } from '../repo/secrets.js';
import type { Snapshot, Version } from './snapshot.js';

/** What a change would do to the files: a new version for each path, or null to remove it. */
export type Resolution = Map<string, Version | null>;

export function secretIn(path: string, { line, kind }: Secret): Problem {
  const message = `Line ${line} holds what looks like a secret (${kind}), so the file is not committed.`;
  return problem('secret_found', path, message, 'Take the secret out, or put a placeholder in its place.');
}

/**
 * Scans what a pass would commit. Starting a scan costs more than a small file does, so at first the texts are only
 * collected, and scanned together. If that finds anything, the pass is decided again with each scanned on its own.
 */
export class Screen {
  private texts: string[] | undefined = [];

  async heldBack(path: string, { bytes, file, committed }: Version): Promise<Problem | undefined> {
    if (committed || bytes.length === 0) return undefined;
    const text = isProblem(file) ? bytes.toString() : file.text;
    const [secret] = this.texts?.push(text) ? [] : await findSecrets(text);
    return secret && secretIn(path, secret);
  }

  redact(text: string): string | Promise<string> {
    return this.texts?.push(text) ? text : redact(text);
  }

  /** False if what was collected has a secret in it. */
  async passes(): Promise<boolean> {
    const texts = this.texts?.splice(0) ?? [];
    if (texts.length === 0 || (await findSecrets(texts.join('\n\n'))).length === 0) return true;
    this.texts = undefined;
    return false;
  }
}

/** `name.ext`, `name.2.ext` and so on. */
function numbered(path: string, number: number): string {
  return number === 1 ? path : path.replace(/(\.[^./]*)?$/, `.${number}$1`);
}

/** Turns one change's edits into versions, all of them or none, and loses no byte that was never committed. */
class Resolver {
  readonly resolution: Resolution = new Map();

  constructor(
    private readonly snapshot: Snapshot,
    private readonly screen: Screen,
  ) {}

  private async current(path: string): Promise<Version | Problem | undefined> {
    return this.resolution.has(path) ? (this.resolution.get(path) ?? undefined) : this.snapshot.version(path);
  }

  private async put(path: string, bytes: Buffer | null): Promise<Problem | undefined> {
    const obstacle = this.snapshot.worktree.unwritable(path);
    if (!obstacle) this.resolution.set(path, bytes && (await this.snapshot.versionOf(path, bytes)));
    return obstacle;
  }

  /** Puts bytes at a path, or at the first numbered one where they replace nothing that was never committed. */
  private async putBeside(path: string, bytes: Buffer): Promise<Problem | undefined> {
    for (let number = 1; ; number++) {
      const candidate = numbered(path, number);
      const there = await this.current(candidate);
      const isFree =
        !there || (isProblem(there) ? there.path !== candidate : there.committed || there.bytes.equals(bytes));
      if (isFree) return this.put(candidate, bytes);
    }
  }

  /** An event may have been archived a thousand times, so a free number is searched for by halves. */
  private async archive(path: string, version: Version): Promise<Problem | undefined> {
    const { snapshot, resolution } = this;
    const nameOf = (number: number): string => numbered(`${ARCHIVE}/${baseName(path)}`, number);
    const isTaken = (name: string): boolean =>
      resolution.has(name) || snapshot.exists(name) || snapshot.worktree.look(name).refusal?.path === name;
    let [taken, free] = [0, 1];
    while (isTaken(nameOf(free))) [taken, free] = [free, free * 2];
    while (free - taken > 1) {
      const middle = (taken + free) >> 1;
      if (isTaken(nameOf(middle))) taken = middle;
      else free = middle;
    }
    return (await this.screen.heldBack(path, version)) ?? this.put(nameOf(free), version.bytes);
  }

  async resolve(edit: Edit): Promise<Problem | undefined> {
    const { path } = edit;
    const there = await this.current(path);
    if (edit.op === 'write') {
      const bytes = Buffer.from(await this.screen.redact(edit.text));
      const isTheirs = there && (isProblem(there) || (!there.committed && !there.bytes.equals(bytes)));
      if (!isTheirs) return this.put(path, bytes);
      if (edit.otherwise) return this.putBeside(edit.otherwise, bytes);
      return isProblem(there) ? there : ((await this.archive(path, there)) ?? this.put(path, bytes));
    }
    if (edit.op === 'remove') return isProblem(there) || there?.committed === false ? undefined : this.put(path, null);
    if (!there || isProblem(there)) return there;
    if (edit.op === 'archive') return (await this.archive(path, there)) ?? this.put(path, null);
    const refusal = await this.screen.heldBack(path, there);
    if (!refusal && !there.committed) this.resolution.set(path, await this.snapshot.versionOf(path, there.bytes));
    return refusal;
  }
}

export async function resolveChange(
  { edits }: Change,
  snapshot: Snapshot,
  screen: Screen,
): Promise<Resolution | Problem> {
  const resolver = new Resolver(snapshot, screen);
  for (const edit of edits) {
    const refusal = await resolver.resolve(edit);
    if (refusal) return refusal;
  }
  return resolver.resolution;
}
