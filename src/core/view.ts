import type { Job, JobState } from './action.js';
import type { Event } from './events.js';
import type { Problem } from './problem.js';
import type { Survey } from './survey.js';
import type { Templates } from './templates.js';
import type { Decision } from './workflow.js';

/** A file in the work tree. */
export interface File {
  readonly path: string;
  /** Decoded, in NFC, with LF line ends. */
  readonly text: string;
  /** The blob ID that git gives these bytes. */
  readonly id: string;
  /** Whether exactly this version is what the branch holds. */
  readonly committed: boolean;
  /** When it was last written, in milliseconds. Only for letting a writer finish, never for ordering. */
  readonly modified: number;
}

/**
 * The repository as one pass of the loop sees it, with the changes decided earlier in that pass.
 * Whatever a key reads is remembered, and the key is decided again when any of it changes.
 */
export interface View<Settings> {
  readonly now: Date;
  readonly settings: Settings;
  /** The names of the trusted providers. */
  readonly providers: readonly string[];
  readonly templates: Templates;
  /** Nothing if it is absent; a problem if it is a link, too large or not text. The limit defaults to a document's. */
  read(path: string, limitBytes?: number): Promise<File | Problem | undefined>;
  /** The blob ID that the branch holds for a path. */
  committedId(path: string): Promise<string | undefined>;
  /** The text that the branch holds for a path. */
  committedText(path: string): Promise<string | undefined>;
  /** The path's versions in the branch's history, newest first. Slow: for rare cases. */
  history(path: string, most: number): Promise<string[]>;
  /** A folder's entries, sorted; folders end in a slash. */
  list(folder: string): string[];
  /** The paths in a folder that are named after something, whatever their date, case or ending (`subjectOf`). */
  find(folder: string, name: string): string[];
  /** Whether a file or folder is there, reached without a symbolic link. */
  exists(path: string): boolean;
  /** Nothing unless the pass is about everything: a command that sees one name through does not look at documents. */
  survey(): Promise<Survey | undefined>;
  /** A variable of this process's environment. */
  variable(name: string): string | undefined;
  /** The events for a name, or for an inbox (`inboxOf`), sorted by path. */
  events(address: string): Event[];
  /** The keys, as `<workflow>:<key>`, that answer to a name. */
  owners(name: string): string[];
  /** What the project or run of this name would decide now. */
  standing(name: string): Promise<Decision | undefined>;
  job<Input, Output>(job: Pick<Job, 'run' | 'try'>): JobState<Input, Output>;
  /** The listed approver whose key made this signature, if any. */
  signer(payload: string, signature: string): Promise<string | undefined>;
  /** Why a command from the configuration may not run now: a script that it names has changed since `trust`. */
  distrust(command: readonly string[]): Problem | undefined;
  /** The repository's ID as it was when this user trusted it. */
  readonly trustedIdentity: string | undefined;
}

const SETTLE_MS = 750;

/** When a file that may still be growing can be acted on; nothing if it can be now. */
export function settlesAt(file: File, now: Date, quietMs = SETTLE_MS): number | undefined {
  const age = now.getTime() - file.modified;
  return file.committed || Math.abs(age) >= quietMs ? undefined : file.modified + quietMs;
}
