import { splitFrontMatter } from '../../../core/front-matter.js';
import { isProblem, type Problem } from '../../../core/problem.js';
import type { Tools } from '../../../core/workflow.js';
import { wordsOf } from '../../../debate/words.js';
import type { Assignment, Delivery } from '../assignment.js';
import type { KickoffSettings } from '../settings.js';
import { draftDocuments } from './drafting.js';
import { holdMeeting } from './meeting.js';
import { research } from './research.js';

const PHASES = [research, holdMeeting, draftDocuments] as const;

/** Has the models do one phase. Rejects only with `Interrupted`. */
export async function performPhase(assignment: Assignment, tools: Tools<KickoffSettings>): Promise<Delivery | Problem> {
  const unreadable = assignment.current.map(({ text, path }) => splitFrontMatter(text, path)).find(isProblem);
  if (unreadable) return unreadable;
  const word = wordsOf(tools.templates, 'phases/words', assignment.language);
  return PHASES[assignment.phase]({ ...assignment, tools, word });
}
