import { describeProblem, type Problem } from '../core/problem.js';
import type { Decision } from '../core/workflow.js';
import type { Feed } from './activity.js';

/** A half-written file is invalid for a moment; only a problem that lasts is worth a line. */
const PATIENCE_MS = 1000;

export function problemsIn({ problems = [], report }: Decision = {}): readonly Problem[] {
  return report ? [...problems, ...report.problems] : problems;
}

/** Logs each problem once, when it has lasted. */
export class Complaints {
  private readonly told = new Map<string, Set<string>>();
  private readonly waiting = new Map<string, () => readonly Problem[]>();
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly feed: Feed) {}

  /** `problems` is asked when the patience has run out. */
  note(source: string, problems: () => readonly Problem[]): void {
    this.waiting.set(source, problems);
    this.timer ??= setTimeout(() => this.flush(), PATIENCE_MS).unref();
  }

  flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    for (const [source, problems] of this.waiting) {
      const current = new Map(problems().map((problem) => [describeProblem(problem), problem]));
      for (const [message, problem] of current) {
        if (!this.told.get(source)?.has(message)) this.feed.emit({ kind: 'problem', problem, message });
      }
      if (current.size > 0) this.told.set(source, new Set(current.keys()));
      else this.told.delete(source);
    }
    this.waiting.clear();
  }
}
