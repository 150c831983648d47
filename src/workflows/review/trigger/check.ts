import { oneLine } from '../../../core/escape.js';
import { CONSTRAINT, IRREVERSIBLE } from './cues.js';
import { type Evidence, type Findings, findDecision } from './decision.js';
import { type Document, type Passage, readDocument } from './document.js';
import { CHORES, type Deliberation, deliberationIn, manualIn } from './genre.js';
import { namedOptions } from './options.js';
import { SIGNALS, type Signal } from './signals.js';
import { topicOf } from './topic.js';

export { similarTopics } from './topic.js';
export type { Passage, Signal };

export interface Exclusion {
  readonly case: 'simple_task' | 'agreed_direction' | 'docs_formatting' | 'user_directed' | Deliberation;
  readonly passage: Passage;
}

/** Every text in it is the document's own, on one line, and is not escaped. */
export interface TriggerCheck {
  /** True exactly when there are two or more signals and no exclusion. */
  readonly trigger: boolean;
  /** Those of the choice that the document leaves open; for an excluded document, all that it holds. */
  readonly signals: { readonly signal: Signal; readonly passages: Passage[] }[];
  readonly topic: string;
  readonly excluded: Exclusion | null;
  readonly options: string[];
  readonly constraints: string[];
}

const MOST_PASSAGES = 5;
const MOST_ITEMS = 12;
const LONGEST_TEXT = 240;

function shown({ line, text }: Passage): Passage {
  return { line, text: oneLine(text, LONGEST_TEXT) };
}

function distinct(texts: readonly string[]): string[] {
  return [...new Set(texts)].slice(0, MOST_ITEMS).map((text) => oneLine(text, LONGEST_TEXT));
}

function grouped(evidence: readonly Evidence[]): TriggerCheck['signals'] {
  return SIGNALS.flatMap((signal) => {
    const passages = evidence.filter((found) => found.signal === signal).sort((a, b) => a.line - b.line);
    const unique = passages.filter(
      ({ line, text }, at) => passages[at - 1]?.line !== line || passages[at - 1]?.text !== text,
    );
    return unique.length > 0 ? { signal, passages: unique.slice(0, MOST_PASSAGES).map(shown) } : [];
  });
}

/** Only the document's subject can make it a chore, and nothing that is hard to undo is one. */
function choreIn(
  { title, sentences }: Document,
  { open, question, isWhole, options }: Findings,
): Exclusion | undefined {
  if (open.some(({ text }) => IRREVERSIBLE.test(text))) return undefined;
  const subjects =
    isWhole && options.length < 2 ? [title, sentences.find(({ isHeading }) => !isHeading), question] : [title];
  for (const [name, pattern] of CHORES) {
    const passage = subjects.find((subject) => subject && pattern.test(subject.text));
    if (passage) return { case: name, passage };
  }
  return undefined;
}

function exclusionOf(document: Document, findings: Findings): Exclusion | undefined {
  const deliberation = deliberationIn(document);
  if (deliberation) return deliberation;
  const manual = manualIn(document, findings.isOutright);
  if (manual) return { case: 'docs_formatting', passage: manual };
  if (findings.settlement && grouped(findings.open).length < 2) return findings.settlement;
  return choreIn(document, findings);
}

function optionsOf({ options, open }: Findings): string[] {
  if (options.length >= 2) return options.map(({ text }) => text);
  const offers = open.filter(({ signal }) => signal === 'alternatives').slice(0, MOST_PASSAGES);
  return offers.map(({ text }) => namedOptions(text)).find((named) => named.length > 0) ?? [];
}

function constraintsOf({ parts, sentences }: Document): string[] {
  const listed = parts.flatMap(({ scope, entries }) => (scope === 'constraints' ? entries : []));
  const stated = sentences.filter(({ part, text, isHeading }) => {
    if (isHeading) return false;
    return part.scope === 'constraints' ? part.entries.length === 0 : !part.scope && CONSTRAINT.test(text);
  });
  return [...listed, ...stated].map(({ text }) => text);
}

/** Whether a Markdown document leaves open a choice that is worth a review by several models. Calls no model. */
export function checkTrigger(text: string): TriggerCheck {
  const document = readDocument(text);
  const findings = findDecision(document);
  const excluded = exclusionOf(document, findings);
  const signals = grouped(excluded ? findings.all : findings.open);
  const options = distinct(optionsOf(findings));
  return {
    trigger: !excluded && signals.length >= 2,
    signals,
    topic: topicOf(document, findings, options),
    excluded: excluded ? { case: excluded.case, passage: shown(excluded.passage) } : null,
    options,
    constraints: distinct(constraintsOf(document)),
  };
}
