import * as z from 'zod';
import { toJson } from '../../core/data.js';
import { eventOf } from '../../core/events.js';
import { languageOf } from '../../core/language.js';
import { isName } from '../../core/names.js';
import { CONFIG_FILE, runPaths } from '../../core/paths.js';
import { isProblem, type Problem, problem } from '../../core/problem.js';
import { listFlag, readRequest } from '../../core/request.js';
import { requestedRunId, runChange } from '../../core/run.js';
import type { Decision } from '../../core/workflow.js';
import { checkOptions, type DebateOptions, type Strategy } from '../../debate/setup.js';
import type { IdeaView } from './settings.js';
import { ideaSchema } from './state.js';

/** A part of the limit of a state file: the ledger and the answers need room beside it. */
const MOST_TOPIC_BYTES = 256 * 1024;

const flags = {
  project: z.string().trim().optional(),
  task: z.string().trim().refine(isName, 'expected an ID of letters, digits, dots and hyphens').optional(),
  language: z.enum(['en', 'ko']).optional(),
  strategy: z.string().optional(),
  providers: listFlag.optional(),
  auto: z.stringbool().optional(),
  deepClarify: z.stringbool().optional(),
  terminal: z.stringbool().optional(),
};

/** Refuses an idea before it costs anything. A lone provider passes: its debate fails, and the fallback can hold it. */
export function checkIdea(topic: string, options: DebateOptions, configured: readonly string[]): Strategy | Problem {
  if (Buffer.byteLength(toJson(topic)) > MOST_TOPIC_BYTES) {
    const remedy = 'Shorten it, and commit the background as a file: the models are shown what bears on the idea.';
    return problem('too_large', null, 'The idea is larger than 256 KiB, which is the limit.', remedy);
  }
  const checked = checkOptions(options, configured);
  if (!isProblem(checked)) return checked.strategy;
  if (checked.code !== 'too_few_providers') return checked;
  if (configured.length > 0) return (options.strategy ?? 'debate').trim().toLowerCase() as Strategy;
  const message = 'An idea is debated by models, and no provider is configured and trusted.';
  return problem(
    'no_provider',
    CONFIG_FILE,
    message,
    `List one under "providers" in ${CONFIG_FILE}, then run "kickoff trust".`,
  );
}

/** Turns an `.idea` request into a run. */
export async function takeIn(path: string, view: IdeaView): Promise<Decision> {
  const request = await readRequest(path, flags, view);
  if (!('topic' in request)) return request;
  const { topic } = request;
  const { deepClarify, ...given } = request.flags;
  const strategy = checkIdea(topic, given, view.providers);
  if (isProblem(strategy)) {
    return { problems: [{ ...strategy, path, code: strategy.code === 'usage' ? 'invalid_request' : strategy.code }] };
  }
  const name = eventOf(path)?.name ?? '';
  const id = requestedRunId('idea', name, topic, view.now);
  const change = { trigger: 'request', edits: [{ op: 'archive', path }] } as const;
  if (view.exists(runPaths.state(id))) {
    return { action: runChange(id, undefined, { summary: 'drop a repeated request', ...change }).action };
  }
  const state = ideaSchema.parse({
    version: 1,
    kind: 'idea',
    topic,
    created_at: view.now.toISOString(),
    ...given,
    strategy,
    language: given.language ?? languageOf(topic, view.settings.language),
    deep_clarify: deepClarify,
    project: given.project ?? (name === id ? undefined : name),
  });
  return { action: runChange(id, state, { summary: 'take in the idea', ...change }).action };
}
