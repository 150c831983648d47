import { LASTING, REOPENING, TRADE_OFF } from './cues.js';
import { type Document, NOTE_SIZE, type Part, type Passage, type Sentence, statusFor } from './document.js';
import type { Option } from './options.js';
import { PLACEHOLDER } from './settlement.js';
import { type Reading, readSentence, type Signal } from './signals.js';

/** In a document longer than a note, a signal belongs to a doubt if it is at most this far from it. */
const REACH = 700;

export interface Evidence extends Passage {
  readonly signal: Signal;
}

export interface Findings {
  /** Every signal in the document, whatever it is about. */
  readonly all: Evidence[];
  /** The signals of the choice that is still open. */
  readonly open: Evidence[];
  /** The sentence that best states that choice. */
  readonly question?: Passage;
  /** The whole document is about that choice, so its title names it. */
  readonly isWhole: boolean;
  readonly options: Option[];
  readonly settlement?: { readonly case: NonNullable<Reading['settles']>; readonly passage: Passage };
}

function evidenceOf(readings: readonly Reading[], options: readonly Option[]): Evidence[] {
  return [
    ...readings.flatMap(({ sentence: { line, text }, signals }) => signals.map((signal) => ({ signal, line, text }))),
    ...(options.length < 2 ? [] : options).map(({ line, text }) => ({ signal: 'alternatives' as const, line, text })),
  ];
}

function countSignals(evidence: readonly Evidence[]): number {
  return new Set(evidence.map(({ signal }) => signal)).size;
}

/** The items within reach of a position. Both lists are in the document's order. */
function near<T>(items: readonly T[], positionOf: (item: T) => number, positions: readonly number[]): T[] {
  let next = 0;
  return items.filter((item) => {
    while ((positions[next] ?? Number.POSITIVE_INFINITY) < positionOf(item) - REACH) next++;
    return (positions[next] ?? Number.POSITIVE_INFINITY) <= positionOf(item) + REACH;
  });
}

/** The sentences that say something. In a note, a contrast within two sentences of a doubt names its alternatives. */
function readingsOf(sentences: readonly Sentence[], isNote: boolean): Reading[] {
  const all = sentences.map((sentence) => readSentence(sentence, isNote));
  const isBesideDoubt = (at: number): boolean =>
    all.slice(Math.max(0, at - 2), at + 3).some(({ raises }) => raises === 'doubt');
  return all
    .map(
      (reading, at): Reading =>
        isNote && reading.contrasts && isBesideDoubt(at)
          ? { ...reading, signals: [...reading.signals, 'alternatives'] }
          : reading,
    )
    .filter(({ signals, raises, settles }) => signals.length > 0 || raises || settles);
}

/** Separates what the document leaves open from what it has settled. */
export function findDecision(document: Document, listed: readonly Option[]): Findings {
  const { sentences, root, parts, size } = document;
  const isNote = size <= NOTE_SIZE;
  const readings = readingsOf(sentences, isNote);

  const doubted = new Set(readings.filter(({ raises }) => raises === 'doubt').map(({ sentence }) => sentence));
  const outcome = sentences.find(
    (sentence) =>
      sentence.part.scope === 'decided' &&
      (sentence.isHeading ? /: \S/.test(sentence.text) : !PLACEHOLDER.test(sentence.text)) &&
      !doubted.has(sentence) &&
      !sentence.part.heading.text.endsWith('?'),
  );
  const isPending = (part: Part): boolean => {
    const status = statusFor(part)?.value;
    return status === 'pending' || (status === 'draft' && listed.length >= 2);
  };
  const isAccepted = (part: Part): boolean => statusFor(part)?.value === 'settled';
  const stated = readings.filter(({ settles, sentence }) => settles && !isPending(sentence.part));
  const lastStated = new Map(stated.map(({ sentence }) => [sentence.part, sentence.offset]));
  const accepted = parts.find(({ status }) => status?.value === 'settled')?.status?.passage;
  const decided = accepted ?? (outcome && !isPending(outcome.part) ? outcome : undefined);
  const passage = decided ?? stated[0]?.sentence;
  const settlement = passage && { case: (!decided && stated[0]?.settles) || 'agreed_direction', passage };

  /** A decision closes what was weighed before it. What the document marks as open stays open. */
  const isLive = ({ sentence: { part, text, offset }, raises }: Reading): boolean => {
    if (isPending(part)) return true;
    if (raises === 'doubt' && REOPENING.test(text)) return true;
    if (part.scope === 'open') return (lastStated.get(part) ?? -1) < offset || LASTING.test(text);
    if (isAccepted(part)) return false;
    if (raises === 'doubt' && LASTING.test(text)) return true;
    if (outcome && (offset <= outcome.offset || !isNote)) return false;
    const closing = isNote || part.scope === 'options' ? stated.at(-1)?.sentence.offset : lastStated.get(part);
    return (closing ?? -1) < offset;
  };
  const reopened = readings.filter(({ raises, sentence }) => raises === 'doubt' && REOPENING.test(sentence.text));
  const live = isNote && reopened.length > 0 && !accepted ? readings : readings.filter(isLive);
  const options = listed.filter(
    ({ part }) =>
      isPending(part) ||
      (part.scope === 'open'
        ? !isAccepted(part)
        : !decided && (stated.at(-1)?.sentence.line ?? 0) < part.heading.line + 1),
  );

  const doubts = live.filter(({ raises }) => raises === 'doubt');
  const proposals = settlement ? [] : live.filter(({ raises }) => raises === 'proposal');
  const pending = parts.flatMap((part) => (part.status && isPending(part) ? part.status.passage : []));
  // Beside options, a recommendation or an empty decision section shows that the choice is still to be made.
  const advice = parts
    .filter(({ role }) => options.length >= 2 && (role === 'recommendation' || (role === 'decided' && !outcome)))
    .map(({ heading }) => heading);
  const marked = [...pending, ...advice].map((passage) => ({ ...passage, signal: 'uncertainty' as const }));
  const anchors = live.filter((reading) => reading.raises === 'doubt' || (reading.raises && !settlement));
  const isWeighed =
    options.length >= 2 &&
    (anchors.length + advice.length > 0 || (!settlement && sentences.some(({ text }) => TRADE_OFF.test(text))));
  const isWhole = isPending(root) || isWeighed || (isNote && anchors.length > 0);

  const close = new Set(
    near(
      live,
      ({ sentence }) => sentence.offset,
      doubts.map(({ sentence }) => sentence.offset),
    ),
  );
  const counted = isWhole ? live : live.filter((reading) => close.has(reading) || isPending(reading.sentence.part));
  let open = [...marked, ...evidenceOf(counted, isWhole || pending.length > 0 ? options : [])];

  if (!isWhole && pending.length === 0 && !doubts.some(({ sentence }) => sentence.part.scope === 'open')) {
    // One stray doubt in a long text is an aside, unless much hangs on it.
    if (doubts.length + proposals.length < 2 && countSignals(open) < 3)
      open = open.filter(({ signal }) => signal === 'uncertainty');
  }
  // The leftover questions of an accepted document are its details, unless much hangs on them.
  if (isAccepted(root) && pending.length + reopened.length === 0 && countSignals(open) < 3) open = [];

  const rank = ({ signals, raises }: Reading): number =>
    (signals.includes('alternatives') ? 2 : 0) + (raises === 'doubt' ? 1 : 0);
  const best = anchors.reduce<Reading | undefined>((a, b) => (a && rank(a) >= rank(b) ? a : b), undefined);
  return {
    all: [...marked, ...evidenceOf(readings, listed)],
    open,
    question: best?.sentence,
    isWhole,
    options,
    settlement,
  };
}
