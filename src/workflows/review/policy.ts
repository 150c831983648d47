import type { Language } from '../../core/language.js';
import type { Templates } from '../../core/templates.js';
import type { Receipt } from '../../debate/receipt.js';
import type { Debate, Policy } from '../../debate/setup.js';
import type { Material } from '../../debate/shorten.js';
import { wordsOf } from '../../debate/words.js';
import { REVIEW_QUORUM, REVIEW_ROUNDS } from './settings.js';

/** What makes the debate engine a review. Pass `reviewDebate(...)` to `runDebate`. */

/** The six parts of what the speakers are told. A part that is left out or empty is not shown. */
export interface ReviewContext {
  /** What was being worked on. */
  readonly task?: string;
  /** What has to be decided, and the passages that say so. */
  readonly decision?: string;
  readonly options?: readonly string[];
  readonly constraints?: readonly string[];
  readonly code?: readonly { readonly path: string; readonly text: string }[];
  /** What earlier reviews concluded about related topics. */
  readonly previous?: readonly string[];
}

/**
 * Five-part answers (position, reasons, risks, alternatives, common ground; `answerSchema` builds the schema), at most
 * so many rounds with an early end at agreement, and one synthesis. A quorum lost after the first round still closes.
 */
function reviewPolicy(rounds: number = REVIEW_ROUNDS, quorum: number = REVIEW_QUORUM): Policy {
  return { rounds, quorum, stopAtAgreement: true, closing: 'synthesis', fivePart: true, partial: true };
}

/** The context as fenced materials, in the order of its parts. When room is short, code gives way first. */
function contextMaterials(context: ReviewContext, templates: Templates, language: Language): Material[] {
  const word = wordsOf(templates, 'review/words', language);
  const list = (key: 'options' | 'constraints' | 'previous', weight: number): Material => ({
    label: word(key),
    text: (context[key] ?? []).map((item) => `- ${item}`).join('\n'),
    weight,
    entries: true,
  });
  const code = context.code ?? [];
  return [
    { label: word('task'), text: context.task ?? '', weight: 3 },
    { label: word('decision'), text: context.decision ?? '', weight: 3 },
    list('options', 3),
    list('constraints', 2),
    ...code.map(({ path, text }) => ({ label: `${word('code')}: ${path}`, text, weight: 1 / code.length })),
    list('previous', 1),
  ].filter(({ text }) => text.trim() !== '');
}

export interface Review extends Omit<Debate, 'strategy' | 'policy' | 'instructions' | 'context'> {
  readonly context?: ReviewContext;
  /** The most rounds. */
  readonly rounds?: number;
  /** How many speakers must answer. */
  readonly quorum?: number;
}

/** The debate that a review is. Its longest path is `rounds` turns and the synthesis. */
export function reviewDebate({ context = {}, rounds, quorum, ...debate }: Review): Debate {
  const { templates, language } = debate;
  return {
    ...debate,
    strategy: 'debate',
    policy: reviewPolicy(rounds, quorum),
    instructions: templates.render('review/instructions', language),
    context: contextMaterials(context, templates, language),
  };
}

/**
 * How much of a review there is. `degraded`: a speaker dropped out. `partial`: too few were left to finish, and what
 * was said until then is summed up. `transcript`: there is no synthesis, only the answers. `failed`: too few ever spoke.
 */
export type Completeness = 'complete' | 'degraded' | 'partial' | 'transcript' | 'failed';

export function completenessOf(receipt: Receipt): Completeness {
  if (receipt.verdict) return !receipt.quorum_met ? 'partial' : receipt.absent.length > 0 ? 'degraded' : 'complete';
  const opened = receipt.round_history[0]?.turns.filter(({ answer }) => answer).length ?? 0;
  return opened >= receipt.quorum_required ? 'transcript' : 'failed';
}
