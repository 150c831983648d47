import { type Closure, closureOf } from './closure.js';
import { REOPENING, TRADE_OFF } from './cues.js';
import { type Document, NOTE_SIZE, type Part, type Passage } from './document.js';
import { listedOptions, type Offer, type Option } from './options.js';
import { type Reading, readSentences, type Signal } from './signals.js';

/** In a document longer than a note, a signal belongs to a doubt if it is at most this far from it. */
const REACH = 700;
/** Up to this much prose, a doubt anywhere in a document is taken to be about its options. */
const PAPER_SIZE = 8000;
const TENTATIVE =
  /\b(?:possible|potential|candidates?|under consideration|to (?:consider|explore|evaluate))\b|가능한|검토 ?중/i;
/** Options that are listed to explain why they lost. */
const BYGONE = /\balternatives\b|\bwe (?:considered|tried|looked at)\b|(?:검토|고려|고민)(?:한|했던|된)/i;
/** A section after the options that tells how the story ended. */
const ENDING =
  /\b(?:conclusion|results?|solution|implementation|what we did)$|(?:결론|결과|해결|적용|구현)(?: ?(?:방법|내용|과정))?$/i;
const FAVOURED =
  /\((?:recommended|preferred|추천|권장)|[–—-] (?:recommended|preferred)$|^(?:recommendation|추천|권장|권고)안?: \S|\b(?:i|we)(?:'d| would)? (?:recommend|suggest|lean|prefer)\b|[을를] (?:추천|권장|권고)(?:한다|합니다|함)/i;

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
  /** It says outright that a choice is open. */
  readonly isOutright: boolean;
  readonly settlement?: Closure['settlement'];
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

/** What shows, without a word of doubt, that nobody has chosen among the options: advice, a blank, or bare weighing. */
function unchosen({ parts, sentences }: Document, { options, isNamed }: Offer, closure: Closure): Passage[] {
  if (options.length < 2) return [];
  const advice = parts
    .filter(({ role }) => role === 'recommendation' || (role === 'decided' && !closure.outcome))
    .map(({ heading }) => heading);
  if (advice.length > 0 || !isNamed || closure.settlement) return advice;
  const own = new Set<Part | undefined>(options.map(({ part }) => part));
  const heading = parts.find(
    (part) => part.role === 'options' && (own.has(part) || options[0]?.part.parent === part),
  )?.heading;
  if (heading && BYGONE.test(heading.text)) return [];
  const holder = [options[0]?.part, options[0]?.part.parent].find((part) => part?.role === 'open');
  if (holder) return [holder.heading];
  if (heading && TENTATIVE.test(heading.text)) return [heading];
  const within = sentences.filter(({ part }) => own.has(part) || own.has(part.parent));
  const weighing = within.filter(({ text }) => TRADE_OFF.test(text));
  const favoured = heading && sentences.find(({ text }) => FAVOURED.test(text));
  if (favoured) return [favoured];
  const lastLine = options.at(-1)?.line ?? 0;
  const hasEnding = parts.some(({ heading: { line, text } }) => line > lastLine && ENDING.test(text));
  return weighing.length >= 2 && !hasEnding ? [heading ?? (weighing[0] as Passage)] : [];
}

/** Separates what the document leaves open from what it has settled. */
export function findDecision(document: Document): Findings {
  const { sentences, root, parts, size } = document;
  const isNote = size <= NOTE_SIZE;
  const readings = readSentences(sentences, isNote);
  const doubted = readings.filter(({ force }) => force === 'outright').map(({ sentence }) => sentence.part);
  const offer = listedOptions(document, new Set(doubted));
  const closure = closureOf(document, readings, offer.options);
  const { settlement, outcome, isPending } = closure;
  const isAccepted = root.status?.value === 'settled';

  const isReopened = readings.some(({ raises, sentence }) => raises === 'doubt' && REOPENING.test(sentence.text));
  const live = isNote && isReopened && !isAccepted ? readings : readings.filter(closure.isLive);
  const options = offer.options.filter(closure.isOffered);
  const doubts = live.filter(({ force }) => force && force !== 'placed');
  const isOutright = doubts.some(({ force }) => force === 'outright');
  const anchors = live.filter(({ raises }) => raises === 'doubt' || (raises && !settlement));

  const pending = parts.flatMap((part) => (part.status && isPending(part) ? part.status.passage : []));
  // The author of a proposal with its decision filled in is not in doubt: two other signals must call for the review.
  const hasChosen = outcome && isPending(root) && !outcome.text.match(/\bpropos|제안/i);
  const waiting = unchosen(document, { ...offer, options }, closure);
  const marked = [...(hasChosen ? [] : pending), ...waiting].map((passage) => ({
    ...passage,
    signal: 'uncertainty' as const,
  }));
  const isDoubted = isOutright || (offer.isNamed && size <= PAPER_SIZE && anchors.length > 0);
  const isWeighed = options.length >= 2 && (isDoubted || waiting.length > 0);
  const isWhole = isPending(root) || isWeighed || (isNote && anchors.some(({ force }) => force !== 'placed'));

  const positions = doubts.map(({ sentence }) => sentence.offset);
  const close = new Set(near(live, ({ sentence }) => sentence.offset, positions));
  const counted = isWhole ? live : live.filter((reading) => close.has(reading) || isPending(reading.sentence.part));
  const isCounted = isWeighed || pending.length > 0 || (isWhole && offer.isNamed);
  let open = [...marked, ...evidenceOf(counted, isCounted ? options : [])];
  if (hasChosen && !doubts.some(({ sentence }) => sentence.offset > outcome.offset))
    open = open.filter(({ signal }) => signal !== 'uncertainty');

  if (!isWhole && pending.length === 0 && countSignals(open) < 3) {
    // One passing doubt in a long text is an aside, unless much hangs on it.
    const rivals = open.filter(({ signal }) => signal === 'alternatives');
    const isAside = !isOutright && (Math.max(anchors.length, rivals.length) < 2 || doubts.length * PAPER_SIZE < size);
    if (isAside) open = open.filter(({ signal }) => signal === 'uncertainty');
  }
  // The leftover questions of an accepted document are its details, unless much hangs on them.
  if (isAccepted && pending.length === 0 && !isReopened && countSignals(open) < 3) open = [];

  const rank = ({ signals, raises }: Reading): number =>
    (signals.includes('alternatives') ? 2 : 0) + (raises === 'doubt' ? 1 : 0);
  const best = anchors.reduce<Reading | undefined>((a, b) => (a && rank(a) >= rank(b) ? a : b), undefined);
  return {
    all: [...marked, ...evidenceOf(readings, offer.options)],
    open,
    question: best?.sentence,
    isWhole,
    options: isCounted ? options : [],
    isOutright,
    settlement: settlement ?? (hasChosen ? { case: 'agreed_direction', passage: outcome } : undefined),
  };
}
