import * as cues from './cues.js';
import type { Sentence } from './document.js';
import { AGREED, ANSWER, COMMAND, DIRECTED, NOTHING_OPEN, PLACEHOLDER, TAKEN, UNSETTLING } from './settlement.js';

export const SIGNALS = ['uncertainty', 'alternatives', 'impact', 'reversal_cost', 'domain_boundary'] as const;
export type Signal = (typeof SIGNALS)[number];

/** A heading under which a question is the writer's own. */
const AGENDA =
  /^\P{L}*(?:(?:design )?questions|discussion|agenda|(?:확인이 필요한 )?질문|논의|안건|쟁점|고민)(?: ?(?:points|사항|내용))?:?$/iu;

/** What one sentence says. */
export interface Reading {
  readonly sentence: Sentence;
  readonly signals: readonly Signal[];
  /** `doubt`: a choice is said to be open. `proposal`: a change is put forward. */
  readonly raises?: 'doubt' | 'proposal';
  /** How the doubt is raised: by its place under an open heading alone, in passing, or outright. */
  readonly force?: 'placed' | 'passing' | 'outright';
  /** It would name alternatives, if a doubt stood beside it. */
  readonly contrasts?: boolean;
  readonly settles?: 'agreed_direction' | 'user_directed';
}

function settlementIn({ text, part }: Pick<Sentence, 'text' | 'part'>, isNote: boolean): Reading['settles'] {
  if (TAKEN.test(text) && part.scope !== 'decided') return 'agreed_direction';
  if (part.scope === 'options' || text.endsWith('?')) return undefined;
  const directed = DIRECTED.test(text) || (isNote && !part.scope && COMMAND.test(text));
  if (!(directed || AGREED.test(text)) || UNSETTLING.test(text)) return undefined;
  return directed ? 'user_directed' : 'agreed_direction';
}

function forceOf({ part, isHeading, line }: Sentence, text: string, isNote: boolean): Reading['force'] {
  const isOpen = part.scope === 'open';
  if (isHeading && part.role && !text.endsWith('?')) return undefined;
  if (cues.UNDECIDED.test(text) || cues.DUE.test(text) || cues.REOPENING.test(text)) return 'outright';
  if (part.role === 'decided' && line <= part.heading.line + 2 && /\p{L}/u.test(text) && PLACEHOLDER.test(text))
    return 'outright';
  const mayAsk = isOpen || isNote || part.isTitle || AGENDA.test(part.heading.text) || /\bwe\b/i.test(text);
  if (cues.DOUBT.test(text) || (mayAsk && cues.CHOICE_QUESTION.test(text)))
    return isOpen || (isHeading && /\bwe\b/i.test(text)) ? 'outright' : 'passing';
  if (!isOpen || isHeading || settlementIn({ part, text }, isNote)) return undefined;
  return cues.ASKING.test(text) || cues.ALTERNATIVES.test(text) ? 'outright' : 'placed';
}

/** `isNote`: the document is so short that all of it is about one thing, and slighter wording counts. */
function readSentence(sentence: Sentence, isNote: boolean): Reading {
  const { part } = sentence;
  if (part.scope === 'aside' || part.role === 'status' || NOTHING_OPEN.test(sentence.text))
    return { sentence, signals: [] };
  // What a longer text quotes, it only mentions.
  const text = isNote ? sentence.text : sentence.text.replace(/"[^"]{1,120}"|“[^“”]{1,120}”/g, '""');
  const isOpen = part.scope === 'open';
  const isOurs = (isOpen || !cues.NOT_OURS.test(text)) && !cues.NO_DESIGN.test(text);
  const raised = isOurs ? forceOf(sentence, text, isNote) : undefined;
  const isMinor = raised && (isOpen || !isNote) && cues.MINOR.test(text) && !cues.IRREVERSIBLE.test(text);
  if (isMinor) return { sentence, signals: [] };
  const hedges = isOurs && cues.HEDGE.test(text);
  const proposes = isOurs && (cues.PROPOSAL.test(text) || (isNote && cues.INTENT.test(text)));
  // "Auth: sessions or JWT" is a label and a choice, with no verb to weigh it.
  const isBare = (isNote || isOpen) && /^(?:[^:]{1,40}: )?(?:\S+ ){1,3}(?:or|아니면|또는)(?: \S+){1,3}$/i.test(text);
  const force = raised === 'placed' && isBare ? 'outright' : raised;
  // An "or" offers a choice only in a sentence that asks for one.
  const weighs = isOpen ? force === 'outright' : force || proposes || isBare || cues.CHOICE_QUESTION.test(text);
  const isDear = (pattern: RegExp): boolean => pattern.test(text) && !cues.CHEAP.test(text);
  const fired: Record<Signal, boolean> = {
    uncertainty: Boolean(force) || hedges,
    alternatives: isOurs && (cues.ALTERNATIVES.test(text) || Boolean(weighs && cues.EITHER.test(text))),
    impact: isDear(cues.IMPACT),
    reversal_cost: isDear(cues.IRREVERSIBLE) || isDear(cues.FOUNDATION),
    domain_boundary: cues.BOUNDARY.test(text),
  };
  return {
    sentence,
    signals: SIGNALS.filter((signal) => fired[signal]),
    raises: force ? 'doubt' : proposes ? 'proposal' : undefined,
    force,
    contrasts: isOurs && !fired.alternatives && cues.CONTRAST.test(text),
    settles: force ? undefined : settlementIn(sentence, isNote),
  };
}

/**
 * The sentences that say something. A question that is answered on its own line says nothing, and a contrast within
 * two sentences of a doubt names its alternatives.
 */
export function readSentences(sentences: readonly Sentence[], isNote: boolean): Reading[] {
  let closedLine = 0;
  const all = sentences.map((sentence, at): Reading => {
    const next = sentences[at + 1];
    const reply = sentence.text.endsWith('?') && next?.line === sentence.line ? next.text : undefined;
    const isAnswered = reply && (ANSWER.test(reply) || (sentence.part.scope === 'decided' && !reply.endsWith('?')));
    if (isAnswered || (sentence.part.scope === 'open' && NOTHING_OPEN.test(sentence.text))) closedLine = sentence.line;
    return closedLine === sentence.line ? { sentence, signals: [] } : readSentence(sentence, isNote);
  });
  const isBesideDoubt = (at: number): boolean =>
    all
      .slice(Math.max(0, at - 2), at + 3)
      .some(({ force, sentence }) => (isNote ? force : force === 'outright' && sentence.part.scope !== 'open'));
  return all
    .map(
      (reading, at): Reading =>
        reading.contrasts && isBesideDoubt(at)
          ? { ...reading, signals: [...reading.signals, 'alternatives'] }
          : reading,
    )
    .filter(({ signals, raises, settles }) => signals.length > 0 || raises || settles);
}
