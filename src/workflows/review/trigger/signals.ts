import * as cues from './cues.js';
import type { Sentence } from './document.js';
import { AGREED, COMMAND, DIRECTED, NOTHING_OPEN, PLACEHOLDER, UNSETTLING } from './settlement.js';

export const SIGNALS = ['uncertainty', 'alternatives', 'impact', 'reversal_cost', 'domain_boundary'] as const;
export type Signal = (typeof SIGNALS)[number];

/** What one sentence says. */
export interface Reading {
  readonly sentence: Sentence;
  readonly signals: readonly Signal[];
  /** `doubt`: a choice is said to be open. `proposal`: a change is put forward. */
  readonly raises?: 'doubt' | 'proposal';
  /** It would name alternatives, if a doubt stood beside it. */
  readonly contrasts?: boolean;
  readonly settles?: 'agreed_direction' | 'user_directed';
}

function settlementIn({ text, part }: Sentence, isNote: boolean): Reading['settles'] {
  if (part.scope === 'options' || text.endsWith('?')) return undefined;
  const directed = DIRECTED.test(text) || (isNote && !part.scope && COMMAND.test(text));
  if (!(directed || AGREED.test(text)) || UNSETTLING.test(text)) return undefined;
  return directed ? 'user_directed' : 'agreed_direction';
}

/** `isNote`: the document is so short that all of it is about one thing, and slighter wording counts. */
export function readSentence(sentence: Sentence, isNote: boolean): Reading {
  const { text, part, isHeading } = sentence;
  if (part.scope === 'aside' || part.role === 'status' || NOTHING_OPEN.test(text)) return { sentence, signals: [] };
  const isOpen = part.scope === 'open';
  const isOurs = (isOpen || !cues.NOT_OURS.test(text)) && !cues.NO_DESIGN.test(text);
  const mayAsk = isOpen || isNote || /\bwe\b/i.test(text);
  const settlement = settlementIn(sentence, isNote);
  const doubts =
    isOurs &&
    !(isHeading && part.role && !text.endsWith('?')) &&
    (cues.DOUBT.test(text) ||
      cues.REOPENING.test(text) ||
      (mayAsk && cues.CHOICE_QUESTION.test(text)) ||
      (isOpen && !settlement && !isHeading) ||
      (part.role === 'decided' && sentence.line <= part.heading.line + 2 && PLACEHOLDER.test(text)));
  const hedges = isOurs && cues.HEDGE.test(text);
  const proposes = isOurs && (cues.PROPOSAL.test(text) || (isNote && cues.INTENT.test(text)));
  // Any sentence under an open heading is a doubt, but its "or" offers a choice only if the sentence asks for one.
  const weighs = isOpen
    ? cues.ASKING.test(text) || cues.DOUBT.test(text)
    : doubts || proposes || cues.CHOICE_QUESTION.test(text);
  // "Auth: sessions or JWT" is a label and a choice, with no verb to weigh it.
  const isBare = isNote && /^(?:[^:]{1,40}: )?(?:\S+ ){1,3}(?:or|아니면|또는)(?: \S+){1,3}$/i.test(text);
  const isDear = (pattern: RegExp): boolean => pattern.test(text) && !cues.CHEAP.test(text);
  const fired: Record<Signal, boolean> = {
    uncertainty: doubts || hedges,
    alternatives: isOurs && (cues.ALTERNATIVES.test(text) || ((weighs || isBare) && cues.EITHER.test(text))),
    impact: isDear(cues.IMPACT),
    reversal_cost: isDear(cues.IRREVERSIBLE) || isDear(cues.FOUNDATION),
    domain_boundary: cues.BOUNDARY.test(text),
  };
  return {
    sentence,
    signals: SIGNALS.filter((signal) => fired[signal]),
    raises: doubts ? 'doubt' : proposes ? 'proposal' : undefined,
    contrasts: isOurs && !fired.alternatives && cues.CONTRAST.test(text),
    settles: doubts ? undefined : settlement,
  };
}
