import type { Change, Edit } from '../../core/action.js';
import { toJson } from '../../core/data.js';
import { oneLine } from '../../core/escape.js';
import { digest } from '../../core/names.js';
import { runPaths } from '../../core/paths.js';
import { type Entry, enter, type Ledger } from './ledger.js';
import type { ReviewView } from './settings.js';
import { type ReviewState, stateOf } from './state.js';
import type { TriggerCheck } from './trigger/check.js';
import { similarTopics, termsOf } from './trigger/topic.js';

/** How a review begins, whoever wants it: what it can reuse, what it should know, and its first state. */

export const REUSE_MS = 30 * 60_000;
const MOST_PREVIOUS = 3;

export interface Opening extends Pick<ReviewState, 'topic' | 'language' | 'providers' | 'rounds' | 'quorum'> {
  readonly id: string;
  readonly project?: string;
  readonly file?: string;
  /** What was found in the file, or else in the topic. */
  readonly check: TriggerCheck;
  readonly unasked?: ReviewState['unasked'];
  /** Takes no earlier result. */
  readonly fresh?: boolean;
}

/** The same for as long as a document words its open choice the same, wherever in it and under whatever name. */
export function choiceOf({ topic, options, signals }: TriggerCheck): string {
  const passages = signals.flatMap(({ passages: found }) => found.map(({ text }) => text));
  return digest(JSON.stringify([topic, options, [...new Set(passages)].sort()]));
}

/** Clocks differ between hosts, so a time a little ahead counts too. */
export function isWithin(ms: number, time: string | undefined, now: Date): boolean {
  return Math.abs(now.getTime() - Date.parse(time ?? '')) < ms;
}

/**
 * The run whose result answers this topic: one under way, or one finished in the last 30 minutes. An unasked review
 * also goes by one that a person has just stopped, or that gave only a transcript; a person may ask for it again.
 */
async function findReusable(
  { topic, unasked }: Opening,
  ledger: Ledger,
  view: ReviewView,
): Promise<string | undefined> {
  for (const { run, at, topic: other, reuses } of ledger.recent) {
    const state = !reuses && similarTopics(topic, other) ? await stateOf(run, view) : undefined;
    if (!state) continue;
    const isRecent = isWithin(REUSE_MS, state.finished_at ?? at, view.now);
    if (state.status === 'active' || (isRecent && state.result?.recommendation)) return run;
    if (unasked && isRecent && state.dropped === undefined && state.status !== 'blocked') return run;
  }
  return undefined;
}

async function previousDecisions(opening: Opening, ledger: Ledger, view: ReviewView): Promise<string[]> {
  const terms = termsOf(opening.topic);
  const isRelated = ({ project, file, topic }: Entry): boolean =>
    (project !== undefined && project === opening.project) ||
    (file !== undefined && file === opening.file) ||
    [...termsOf(topic)].filter((term) => terms.has(term)).length >= Math.min(2, Math.max(1, terms.size));
  const decisions = new Set<string>();
  for (const { run, reuses } of ledger.recent.filter(isRelated)) {
    const { result, topic = '', finished_at = '' } = (await stateOf(reuses ?? run, view)) ?? {};
    if (result?.recommendation)
      decisions.add(`${finished_at.slice(0, 10)}, "${oneLine(topic, 200)}": ${oneLine(result.recommendation, 1200)}`);
    if (decisions.size === MOST_PREVIOUS) break;
  }
  return [...decisions];
}

export interface Opened {
  readonly change: Omit<Change, 'trigger'>;
  /** The run that it takes its result from. */
  readonly reuses?: string;
}

/** The change that starts a run. An edit of a document whose review still counts needs no run of its own. */
export async function openReview(opening: Opening, ledger: Ledger, view: ReviewView): Promise<Opened> {
  const { id, check, fresh, topic, ...facts } = opening;
  const { project, file, unasked } = facts;
  const at = view.now.toISOString();
  const reuses = fresh ? undefined : await findReusable(opening, ledger, view);
  const state: ReviewState = {
    version: 1,
    kind: 'review',
    topic,
    status: 'active',
    try: 1,
    created_at: at,
    ...facts,
    passages: file ? check.signals.flatMap(({ signal, passages }) => passages.map((one) => ({ signal, ...one }))) : [],
    options: check.options,
    constraints: check.constraints,
    previous: await previousDecisions(opening, ledger, view),
    reuses,
  };
  const choice = file && check.trigger ? choiceOf(check) : undefined;
  const entry = { run: id, at, topic: oneLine(topic, 1000), project, file, choice, unasked: unasked && true, reuses };
  const start: Edit[] = [{ op: 'write', path: runPaths.state(id), text: toJson(state) }, enter(ledger, entry)];
  const change = (subject: string, summary: string, edits = start): Opened => ({
    change: { kind: 'change', subject, summary, edits },
    reuses,
  });
  const leader = reuses && (await stateOf(reuses, view));
  if (!leader) return change(id, unasked ? 'announce a review' : 'start a review');
  if (unasked && leader.file === file)
    return change(reuses, 'cover an edit of its document', [enter(ledger, { ...entry, run: reuses })]);
  if (unasked || leader.status !== 'active') return change(id, 'start a review');
  // A person now wants it, so it needs no notice. As the subject, it is among what their command works on.
  const wanted = toJson({ ...leader, unasked: undefined });
  const path = runPaths.state(reuses);
  return change(reuses, `share the review with ${id}`, [
    ...start,
    { op: 'keep', path },
    { op: 'write', path, text: wanted },
  ]);
}
