import { LASTING, REOPENING, UNDECIDED } from './cues.js';
import { type Document, NOTE_SIZE, type Part, type Passage, type Sentence, statusFor } from './document.js';
import { namedOptions, type Option } from './options.js';
import { PLACEHOLDER } from './settlement.js';
import type { Reading } from './signals.js';
import { termsOf } from './topic.js';

/** A doubt is looked up in this many of the document's last decisions, and only this many doubts are. */
const MOST_ANSWERS = 200;
/** A heading that holds the one decision of a record, as opposed to a meeting's several. */
const SOLE =
  /\b(?:decision|resolution|outcome|verdict|choice)\b|^[\d. ]*(?:최종 )?(?:결정|선택)(?:$|:| ?\()|사용자 (?:방향|결정|지시)/i;

/** What a document has settled, and what that leaves open. */
export interface Closure {
  readonly settlement?: { readonly case: NonNullable<Reading['settles']>; readonly passage: Passage };
  /** The first sentence of a decision section that is filled in. */
  readonly outcome?: Sentence;
  isPending(part: Part): boolean;
  isLive(reading: Reading): boolean;
  isOffered(option: Option): boolean;
}

/** What the decision sections say. One that opens with a doubt or a blank says nothing, whatever follows. */
function outcomesOf({ sentences }: Document, readings: readonly Reading[]): Sentence[] {
  const doubts = new Set(readings.filter(({ raises }) => raises === 'doubt').map(({ sentence }) => sentence));
  const isFilled = new Map<Part, boolean>();
  return sentences.filter((sentence) => {
    const { part, text, isHeading } = sentence;
    if (part.scope !== 'decided' || part.heading.text.endsWith('?')) return false;
    if (isHeading && part.role && !/: \S/.test(text)) return false;
    const says = !doubts.has(sentence) && !PLACEHOLDER.test(text);
    if (!isFilled.has(part)) isFilled.set(part, says);
    return says && isFilled.get(part);
  });
}

/** Whether a later decision speaks of the same thing as a doubt: of one of its options, or in two of its words. */
function answeredBy(decisions: readonly Sentence[]): (doubt: Sentence) => boolean {
  const last = new Map<string, number>();
  for (const { text, offset } of decisions.slice(-MOST_ANSWERS))
    for (const term of termsOf(text)) last.set(term, Math.max(offset, last.get(term) ?? 0));
  let left = last.size > 0 ? MOST_ANSWERS : 0;
  return ({ text, offset }) => {
    if (left-- <= 0) return false;
    const shared = (words: string): number =>
      [...termsOf(words)].filter((term) => (last.get(term) ?? 0) > offset).length;
    const isChosen = (option: string): boolean => shared(option) >= Math.max(1, termsOf(option).size);
    return namedOptions(text).some(isChosen) || shared(text) >= Math.max(2, termsOf(text).size / 2);
  };
}

function outlasts({ raises, sentence: { text } }: Reading): boolean {
  return raises === 'doubt' && (LASTING.test(text) || UNDECIDED.test(text));
}

export function closureOf(document: Document, readings: readonly Reading[], listed: readonly Option[]): Closure {
  const isNote = document.size <= NOTE_SIZE;
  const outcomes = outcomesOf(document, readings);
  const [outcome] = outcomes;
  const namesRivals = listed.length >= 2 || readings.some(({ signals }) => signals.includes('alternatives'));
  const isPending = (part: Part): boolean => {
    const status = statusFor(part)?.value;
    if (status === 'pending') return true;
    return !outcome && (status === 'open' ? namesRivals : status === 'draft' && listed.length >= 2);
  };
  const isAccepted = (part: Part): boolean => statusFor(part)?.value === 'settled';
  const stated = readings.filter(({ settles, sentence }) => settles && !isPending(sentence.part));
  const lastStated = new Map(stated.map(({ sentence }) => [sentence.part, sentence.offset]));
  const last = stated.at(-1)?.sentence;
  const accepted = document.parts.find(({ status }) => status?.value === 'settled')?.status?.passage;
  const decided = accepted ?? (outcome && !isPending(outcome.part) ? outcome : undefined);
  const passage = decided ?? stated[0]?.sentence;
  const sole = outcomes.findLast(({ part }) => part.role && part.level <= 2 && SOLE.test(part.heading.text));
  const isAnswered = answeredBy([...outcomes, ...stated.map(({ sentence }) => sentence)]);

  // "A vs B. The team is split." The sentences of one line stay open, or are answered, together.
  const lasting = new Set(readings.filter(outlasts).map(({ sentence }) => sentence.line));
  const answered = new Set(
    readings
      .filter(
        ({ raises, sentence }) => lasting.has(sentence.line) || (raises === 'doubt' && sentence.part.scope === 'open'),
      )
      .filter(({ sentence }) => isAnswered(sentence))
      .map(({ sentence }) => sentence.line),
  );

  /** A decision closes what was weighed before it. What is marked as open stays so, until a decision names it. */
  const isLive = ({ sentence, raises }: Reading): boolean => {
    const { part, text, line, offset } = sentence;
    if (isPending(part)) return true;
    if (raises === 'doubt' && REOPENING.test(text)) return true;
    if (part.scope !== 'open' && isAccepted(part)) return false;
    if (offset < (sole?.offset ?? 0)) return false;
    if (answered.has(line)) return false;
    if (lasting.has(line)) return true;
    if (part.scope === 'open') return (lastStated.get(part) ?? -1) < offset;
    if (outcome && (offset <= outcome.offset || !isNote)) return false;
    return ((isNote || part.scope === 'options' ? last?.offset : lastStated.get(part)) ?? -1) < offset;
  };
  const isOffered = ({ part, line }: Option): boolean => {
    if (isPending(part)) return true;
    if (part.scope !== 'open') return !decided && (last?.line ?? 0) < (listed[0]?.part.heading.line ?? 0);
    return !isAccepted(part) && (sole?.line ?? 0) < line && !lastStated.has(part);
  };
  const settlement = passage && { case: (!decided && stated[0]?.settles) || 'agreed_direction', passage };
  return { settlement, outcome, isPending, isLive, isOffered };
}
