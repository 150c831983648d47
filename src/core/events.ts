import { fold } from './names.js';
import { baseName, INBOX } from './paths.js';

export const REQUESTS = ['kickoff', 'idea', 'review'] as const;
export const CONTROLS = ['cancel', 'pause', 'resume', 'redo', 'retry', 'answer'] as const;
export type RequestKind = (typeof REQUESTS)[number];
export type ControlKind = (typeof CONTROLS)[number];
export type EventKind = 'done' | 'approval' | RequestKind | ControlKind;

/** A file in an event folder, as far as its name tells. */
export interface Event {
  readonly path: string;
  readonly kind: EventKind;
  /** The project, task, run or request that it is about, in NFC. */
  readonly name: string;
  /** For `<name>-phase<N>.done` and `.approval`. */
  readonly phase?: number;
}

const EVENT = new RegExp(
  `^([^.~#].*?)\\.(done|approval|${[...REQUESTS, ...CONTROLS].join('|')})(?:\\.md|\\.txt)?$`,
  'i',
);
const PHASE = /^(.+?)[-_ .]phase[-_ ]?(\d{1,3})$/i;

/** Reads an event's file name. Other files, editors' temporary ones among them, give nothing. */
export function eventOf(path: string): Event | undefined {
  const [, stem, ending] = EVENT.exec(baseName(path).normalize('NFC')) ?? [];
  if (!stem || !ending) return undefined;
  const kind = ending.toLowerCase() as EventKind;
  const [, name, phase] = (kind === 'done' || kind === 'approval' ? PHASE.exec(stem) : null) ?? [];
  return name ? { path, kind, name, phase: Number(phase) } : { path, kind, name: stem };
}

/**
 * Whom an event is for: requests and accepted brainstorms go to the workflow that listens for their kind,
 * everything else to whatever answers to their name.
 */
export function addressOf({ kind, name, phase }: Event): string {
  if ((REQUESTS as readonly string[]).includes(kind)) return inboxOf(kind as RequestKind);
  return kind === 'done' && phase === undefined && /^BS-/i.test(name) ? inboxOf('brainstorm') : fold(name);
}

export function inboxOf(kind: RequestKind | 'brainstorm'): string {
  return `:${kind}`;
}

export function eventPath(name: string, kind: EventKind, phase?: number): string {
  return `${INBOX}/${name}${phase === undefined ? '' : `-phase${phase}`}.${kind}`;
}
