import type { Edit } from '../../core/action.js';
import type { Control } from '../../core/controls.js';
import { oneLine } from '../../core/escape.js';
import { type Problem, problem } from '../../core/problem.js';
import { settlesAt } from '../../core/view.js';
import type { IdeaState } from './state.js';

export interface Answer {
  readonly text: string;
  readonly trigger: 'answer' | 'edit';
  /** What consumes it. */
  readonly edits: readonly Edit[];
}

export interface Hearing {
  readonly answer?: Answer;
  /** When a file that may still be growing can be read. */
  readonly wakeAt?: number;
  readonly problems: readonly Problem[];
}

const MOST_CHARACTERS = 20_000;
const YES = /^(y|yes|ok|okay|confirm(ed)?|accept(ed)?|agreed?|네|예|응|좋아요?|좋습니다|확인|동의)[.!]*$/i;
const NO =
  /^(n|no|skip|defer|later|unknown|(i )?(don['’]?t|do not) know|아니[오요]?|보류|나중에|모름|모르겠어요)[.!]*$/i;

export const saysYes = (text: string): boolean => YES.test(text);
export const saysNo = (text: string): boolean => NO.test(text);

/** A dropped `<run>.answer`, which may be plain prose, or else what was typed into the state. */
export function hear(state: IdeaState, controls: readonly Control[], now: Date): Hearing {
  const problems: Problem[] = [];
  for (const { kind, file, answer, at } of controls) {
    const wakeAt = settlesAt(file, now);
    if (wakeAt) return { wakeAt, problems };
    const text = oneLine(answer ?? (at === undefined ? file.text : ''));
    if (kind !== 'answer') {
      problems.push(problem('unusable_event', file.path, 'An idea has no phases to redo.', 'Delete the file.'));
    } else if (text === '' || text.length > MOST_CHARACTERS) {
      const message = `An answer has 1 to ${MOST_CHARACTERS} characters, and this has ${text.length}.`;
      problems.push(problem('unusable_event', file.path, message, 'Write the answer in the file, or delete it.'));
    } else {
      return { answer: { text, trigger: 'answer', edits: [{ op: 'archive', path: file.path }] }, problems };
    }
  }
  const typed = oneLine(state.answer || state.question?.answer || '', MOST_CHARACTERS);
  return { answer: typed ? { text: typed, trigger: 'edit', edits: [] } : undefined, problems };
}
