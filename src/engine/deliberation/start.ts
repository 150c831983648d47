import { randomUUID } from 'node:crypto';
import { parseJson, toJson } from '../../core/data.js';
import { oneLine } from '../../core/escape.js';
import { languageOf } from '../../core/language.js';
import { LIMITS } from '../../core/limits.js';
import { fold } from '../../core/names.js';
import { CONFIG_FILE, runPaths } from '../../core/paths.js';
import { isProblem, type Problem, problem } from '../../core/problem.js';
import { runId } from '../../core/run.js';
import type { Receipt } from '../../debate/receipt.js';
import { isManual } from '../../providers/attendance.js';
import { redact } from '../../repo/secrets.js';
import { readLedger } from '../../workflows/review/ledger.js';
import { isWithin, REUSE_MS } from '../../workflows/review/opening.js';
import type { ReviewContext } from '../../workflows/review/policy.js';
import { projectNamed } from '../../workflows/review/project.js';
import type { ReviewView } from '../../workflows/review/settings.js';
import { stateOf } from '../../workflows/review/state.js';
import { similarTopics } from '../../workflows/review/trigger/topic.js';
import { inspect } from '../status.js';
import type { Workspace } from '../workspace.js';
import { type Candidates, listCandidates } from './candidates.js';
import { type Session, SessionRecord } from './record.js';

export interface DeliberationRequest {
  readonly topic: string;
  readonly speakers?: readonly string[];
  readonly rounds?: number;
  readonly context?: ReviewContext;
  /** The project whose next phase gets the result as advice. */
  readonly project?: string;
  /** Takes no earlier result. */
  readonly fresh?: boolean;
}

/** The review's state file holds the topic and a part of the context, and has a limit of its own. */
const MOST_BYTES = LIMITS.controlBytes / 2;

function seat(
  named: readonly string[] | undefined,
  { candidates, default_speakers, min_speakers, problems }: Candidates,
): Pick<Session, 'speakers' | 'manual' | 'leftOut'> | Problem {
  const find = (typed: string): Candidates['candidates'][number] | undefined =>
    candidates.find(({ speaker }) => speaker === typed) ??
    candidates.find(({ speaker }) => fold(speaker) === fold(typed.trim()));
  const asked = named?.length ? named : default_speakers;
  const seated = [...new Set(asked.flatMap((name) => find(name) ?? []))].filter(({ available }) => available);
  const leftOut = (named?.length ? named : candidates.map(({ speaker }) => speaker))
    .filter((name) => !find(name)?.available)
    .map((speaker) => ({ speaker, reason: find(speaker)?.reason ?? 'It is not configured, or not trusted.' }));
  const names = (some: Candidates['candidates']): string[] => some.map(({ speaker }) => speaker);
  if (seated.length >= min_speakers)
    return { speakers: names(seated), manual: names(seated.filter(isManual)), leftOut };
  const usable = names(candidates.filter(({ available }) => available));
  const causes = leftOut.map(({ speaker, reason }) => ` ${oneLine(speaker, 64)}: ${reason}`).join('');
  const untrusted = problems.map(({ message }) => ` ${message}`).join('');
  return problem(
    'too_few_providers',
    CONFIG_FILE,
    `A deliberation needs at least ${min_speakers} speakers. Available: ${usable.join(', ') || 'none'}.${causes}${untrusted}`,
    usable.length >= min_speakers
      ? 'Name enough of the available ones as speakers.'
      : 'Decide without a review, or ask the user to add a provider and run "kickoff trust".',
  );
}

async function redacted<Value>(value: Value): Promise<Value> {
  if (typeof value === 'string') return (await redact(value)) as Value;
  if (typeof value !== 'object' || value === null) return value;
  const entries: [string, unknown][] = [];
  for (const [key, child] of Object.entries(value)) entries.push([key, await redacted(child)]);
  return (Array.isArray(value) ? entries.map(([, child]) => child) : Object.fromEntries(entries)) as Value;
}

/** One that is still open or gave a recommendation. A seat for an answer by hand is only reused where it was held. */
function recentDeliberation({ repository }: Workspace, { topic, manual }: Session): SessionRecord | undefined {
  return SessionRecord.all(repository).findLast((record) => {
    const { session } = record;
    return (
      isWithin(REUSE_MS, record.noted('filed')?.at ?? session.createdAt, new Date()) &&
      record.noted('result')?.receipt.recommendation !== null &&
      similarTopics(topic, session.topic) &&
      manual.every((name) => session.manual.includes(name))
    );
  });
}

/** A review that the daemon or a command has just held becomes a finished deliberation. */
async function recentReview(
  { repository }: Workspace,
  session: Session,
  view: ReviewView,
): Promise<SessionRecord | Problem | undefined> {
  const ledger = await readLedger(view);
  for (const { run, at, topic, reuses } of isProblem(ledger) || session.manual.length > 0 ? [] : ledger.recent) {
    const state = !reuses && similarTopics(session.topic, topic) ? await stateOf(run, view) : undefined;
    if (!state || !isWithin(REUSE_MS, state.finished_at ?? at, view.now)) continue;
    if (state.status === 'active') {
      const remedy = `Follow it with kickoff_status, and start again when it is done; or pass fresh: true.`;
      return problem('review_under_way', null, `${run} is reviewing this topic already.`, remedy);
    }
    if (SessionRecord.find(repository, run)) continue;
    const file = state.result?.recommendation ? await view.read(runPaths.receipt(run)) : undefined;
    const parsed = file && !isProblem(file) ? parseJson(file.text, file.path) : undefined;
    const receipt = isProblem(parsed) ? undefined : (parsed?.value as Receipt | null | undefined);
    if (!receipt?.round_history) continue;
    const held = { id: run, topic, speakers: state.providers, rounds: state.rounds, createdAt: at };
    const notes = { result: { receipt }, filed: { at: state.finished_at ?? at } };
    return SessionRecord.create(repository, { ...session, ...held, context: {}, leftOut: [] }, notes);
  }
  return undefined;
}

/** Seats the speakers and records the request. Calls no model. */
export async function startDeliberation(
  workspace: Workspace,
  request: DeliberationRequest,
): Promise<{ record: SessionRecord; reused: boolean } | Problem> {
  const { topic: typed, context = {}, fresh } = request;
  if (typed.trim() === '') return problem('usage', null, 'The topic is empty.', 'Say in a sentence what to decide.');
  if (Buffer.byteLength(toJson({ typed, context })) > MOST_BYTES)
    return problem(
      'too_large',
      null,
      'Topic and context are larger than 0.5 MiB, which is the limit.',
      'Shorten them.',
    );
  const candidates = await listCandidates(workspace);
  if (isProblem(candidates)) return candidates;
  const seats = seat(request.speakers, candidates);
  if (isProblem(seats)) return seats;
  const view = (await inspect(workspace)).view();
  const project = request.project === undefined ? undefined : projectNamed(request.project, view);
  if (request.project !== undefined && !project)
    return problem(
      'unknown_project',
      null,
      `No project is named "${oneLine(request.project, 80)}".`,
      'See kickoff_status.',
    );

  const topic = await redact(typed.trim().normalize('NFC'));
  const session: Session = {
    version: 1,
    id: runId('review', topic, view.now, randomUUID()),
    topic,
    context: await redacted(context),
    project,
    ...seats,
    rounds: Math.min(request.rounds ?? candidates.max_rounds, candidates.max_rounds),
    quorum: candidates.min_speakers,
    language: languageOf(topic, workspace.setup.config.language),
    createdAt: view.now.toISOString(),
  };
  const review = fresh ? undefined : await recentReview(workspace, session, view);
  // Nothing is awaited from here on, so that two calls at once make one deliberation.
  const earlier = fresh ? undefined : (recentDeliberation(workspace, session) ?? review);
  if (isProblem(earlier)) return earlier;
  return { record: earlier ?? SessionRecord.create(workspace.repository, session), reused: earlier !== undefined };
}
