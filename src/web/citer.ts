import { oneLine } from '../core/escape.js';
import { outline, plain } from '../core/markdown.js';
import { baseName } from '../core/paths.js';
import { isProblem } from '../core/problem.js';
import type { Paper } from '../workflows/kickoff/assignment.js';
import { citationsIn } from '../workflows/kickoff/citations.js';
import { type MeetingRecord, readMeeting } from '../workflows/kickoff/meeting-record.js';

export interface Reference {
  /** As written. */
  readonly text: string;
  /** `kept` is in the repository, but not among the files that the page shows. */
  readonly kind: 'link' | 'kept' | 'broken';
  readonly href?: string;
  readonly title: string;
}

export interface Shelf {
  exists(path: string): boolean;
  isShown(path: string): boolean;
}

/** Says where a document's citations lead. What counts as one is decided by the same code that checks a plan. */
export class Citer {
  private readonly record: MeetingRecord | undefined;
  private lines: Map<string, number> | undefined;

  constructor(
    readonly from: string,
    private readonly meeting: Paper | undefined,
    private readonly shelf: Shelf,
  ) {
    const record = meeting && readMeeting(meeting);
    this.record = isProblem(record) ? undefined : record;
  }

  private link(text: string, path: string, line: number | string | undefined, title: string): Reference {
    const query = new URLSearchParams({ path, ...(line !== undefined && { line: String(line) }) });
    return { text, kind: 'link', href: `#/file?${query}`, title };
  }

  private agreement(text: string): Reference | undefined {
    const number = Number(/#(\d+)$/.exec(text)?.[1]);
    const agreed = this.record?.agreements.find((one) => one.number === number);
    if (!agreed || !this.meeting) return undefined;
    this.lines ??= new Map(
      outline(this.meeting.text).flatMap(({ blocks }) => blocks.map((block) => [plain(block.text), block.line])),
    );
    return this.link(text, this.meeting.path, this.lines.get(agreed.text), oneLine(agreed.text, 300));
  }

  /** The file that a citation names: the one that the check found when it resolved. */
  private fileOf(text: string): string | undefined {
    let found: string | undefined;
    const exists = (path: string): boolean => {
      if (this.shelf.exists(path)) found ??= path;
      return found !== undefined;
    };
    citationsIn(`\`${text}\``, this.from, { exists });
    return found;
  }

  private reference(text: string, resolves: boolean): Reference | undefined {
    if (/^https?:/i.test(text)) return undefined;
    const path = this.fileOf(text);
    if (!resolves) {
      const isUnknowable = !this.meeting && path === undefined && !/[./]/.test(text);
      // A brief names the files that are still to be written.
      return isUnknowable || baseName(this.from) === 'brief.md'
        ? undefined
        : { text, kind: 'broken', title: 'This source was not found.' };
    }
    const agreement = path === undefined || path === this.meeting?.path ? this.agreement(text) : undefined;
    if (agreement || path === undefined) return agreement;
    if (this.shelf.isShown(path)) return this.link(text, path, /[:#]L?(\d+)/.exec(text)?.[1], path);
    return { text, kind: 'kept', title: `${path} is in the repository. The page shows only memory/ and .autopus/.` };
  }

  referencesIn(passage: string): Reference[] {
    const citations = citationsIn(passage, this.from, { meeting: this.record, exists: this.shelf.exists });
    const distinct = new Map(citations.map(({ text, resolves }) => [text, resolves]));
    return [...distinct].flatMap(([text, resolves]) => this.reference(text, resolves) ?? []);
  }
}
