import * as z from 'zod';
import { oneLine } from '../../core/escape.js';
import { eventOf } from '../../core/events.js';
import { languageOf } from '../../core/language.js';
import { LIMITS } from '../../core/limits.js';
import { repositoryPath } from '../../core/names.js';
import { runPaths } from '../../core/paths.js';
import { isProblem, type Problem, problem } from '../../core/problem.js';
import { listFlag, readRequest } from '../../core/request.js';
import { requestedRunId, runId } from '../../core/run.js';
import { SECRET_FILE } from '../../core/secret-files.js';
import type { File } from '../../core/view.js';
import type { Decision } from '../../core/workflow.js';
import { checkOptions } from '../../debate/setup.js';
import { type Ledger, readLedger } from './ledger.js';
import { type Opening, openReview } from './opening.js';
import { projectNamed, projectOf } from './project.js';
import { type ReviewView, reviewOptions, reviewSpeakers } from './settings.js';
import { checkTrigger } from './trigger/check.js';

const flagShape = {
  file: z.string().optional(),
  project: z.string().optional(),
  task: z.string().optional(),
  language: z.enum(['en', 'ko']).optional(),
  providers: listFlag.optional(),
  rounds: z.coerce.number().int().min(1).max(LIMITS.rounds).optional(),
  quorum: z.coerce.number().int().min(2).max(LIMITS.speakers).optional(),
  fresh: z.stringbool().optional(),
};

export type ReviewFlags = z.output<z.ZodObject<typeof flagShape>>;

/** A state file holds the topic, and has a limit of its own. */
const MOST_TOPIC_BYTES = LIMITS.controlBytes / 2;

/** The document that a review is about, if it may be shown to a model. */
export async function readSubject(typed: string, view: ReviewView): Promise<File | Problem> {
  const path = repositoryPath(typed, null);
  if (isProblem(path)) return path;
  if (SECRET_FILE.test(path))
    return problem(
      'secret_file',
      path,
      'Its name says that it holds secrets, so no model sees it.',
      'Name a document.',
    );
  return (
    (await view.read(path)) ??
    problem('missing_file', path, 'There is no such file.', "Give its path from the repository's root.")
  );
}

/** Everything about a requested review that can be wrong. `name` is the request's, which may be a project's. */
export async function examine(
  topic: string,
  flags: ReviewFlags,
  name: string,
  view: ReviewView,
): Promise<{ opening: Omit<Opening, 'id'>; ledger: Ledger } | Problem> {
  const options = reviewOptions(view.settings, view.variable);
  if (isProblem(options)) return options;
  const named = flags.providers && checkOptions({ providers: flags.providers }, view.providers);
  if (isProblem(named)) return named;
  const quorum = flags.quorum ?? options.minSpeakers;
  const speakers = named?.providers.slice() ?? options.speakers;
  const providers = reviewSpeakers(view.settings, { ...options, speakers, minSpeakers: quorum });
  if (isProblem(providers)) return providers;
  if (Buffer.byteLength(JSON.stringify(topic)) > MOST_TOPIC_BYTES) {
    const remedy = 'Put the text into a document, and name that as the file to review.';
    return problem('too_large', null, 'The topic is larger than 0.5 MiB, which is the limit.', remedy);
  }
  const file = flags.file === undefined ? undefined : await readSubject(flags.file, view);
  if (isProblem(file)) return file;
  const asked = flags.project ?? flags.task;
  const project = projectNamed(asked ?? name, view) ?? (!asked && file ? await projectOf(file, view) : undefined);
  if (asked && !project)
    return problem('unknown_project', null, `No project is named "${oneLine(asked, 80)}".`, 'See "kickoff status".');
  const ledger = await readLedger(view);
  if (isProblem(ledger)) return ledger;
  const check = checkTrigger(file?.text ?? topic);
  const about = topic || check.topic || (file?.path ?? '');
  const language = flags.language ?? languageOf(topic || (file?.text ?? ''), view.settings.language);
  const rounds = flags.rounds ?? options.maxRounds;
  return {
    opening: {
      topic: about,
      language,
      providers,
      rounds,
      quorum,
      project,
      file: file?.path,
      check,
      fresh: flags.fresh,
    },
    ledger,
  };
}

/** Turns a `*.review` file into a run. One that cannot be used stays where it is, with the reason. */
export async function takeIn(path: string, view: ReviewView): Promise<Decision> {
  const request = await readRequest(path, flagShape, view);
  if (!('topic' in request)) return request;
  const { topic, flags } = request;
  const name = eventOf(path)?.name ?? '';
  const examined = await examine(topic, flags, name, view);
  if (isProblem(examined)) {
    const { code, path: at, message } = examined;
    const cause = { code: code === 'usage' ? 'invalid_request' : code, message: at ? `${at}: ${message}` : message };
    return { problems: [{ ...examined, ...cause, path }] };
  }
  let id = requestedRunId('review', name, topic, view.now);
  while (view.exists(runPaths.state(id))) id = runId('review', topic, view.now, id);
  const { change } = await openReview({ id, ...examined.opening }, examined.ledger, view);
  return { action: { ...change, trigger: 'request', edits: [{ op: 'archive', path }, ...change.edits] } };
}
