import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { toJson } from '../core/data.js';
import { languageOf } from '../core/language.js';
import { LIMITS } from '../core/limits.js';
import { digest } from '../core/names.js';
import { runPaths } from '../core/paths.js';
import { isProblem, type Problem, problem } from '../core/problem.js';
import { runId } from '../core/run.js';
import { type Receipt, refusedReceipt } from '../debate/receipt.js';
import { type CliResult, cliResult } from '../debate/render.js';
import { checkOptions, type DebateOptions, STRATEGIES } from '../debate/setup.js';
import { unattendedNames } from '../providers/attendance.js';
import { entriesAt, recordAt, removeFile, writeAtomically } from '../repo/files.js';
import { isAlive, type Process, thisProcess } from '../repo/lock.js';
import { redact } from '../repo/secrets.js';
import { openTemplates } from '../repo/templates.js';
import { tooLarge, Worktree } from '../repo/worktree.js';
import { type DebateState, debateJob } from '../workflows/runs/workflow.js';
import { Feed } from './activity.js';
import type { RunOptions } from './daemon.js';
import { Jobs } from './jobs.js';
import { submit } from './submit.js';
import { overrideIn } from './tracked-view.js';
import type { Workspace } from './workspace.js';

export interface DebateRequest extends DebateOptions {
  readonly context?: boolean;
  /** Seconds that one call may take. */
  readonly timeout?: number;
}

/** Notes an unfinished debate, so that the same command takes up the same run and pays for no recorded turn again. */
function reserveRun({ repository }: Workspace, question: string, options: object): { id: string; finish(): void } {
  const folder = join(repository.stateDir, 'unfinished', digest(JSON.stringify([question, options])));
  const isAbandoned = (name: string): boolean => {
    const owner = recordAt<Process>(join(folder, name));
    return owner !== undefined && !isAlive(owner, Date.now());
  };
  const id =
    entriesAt(folder).find(({ name }) => !name.startsWith('.') && isAbandoned(name))?.name ??
    runId('debate', question, new Date(), randomUUID());
  writeAtomically(join(folder, id), JSON.stringify(thisProcess()));
  return { id, finish: () => removeFile(join(folder, id)) };
}

async function runHere(
  workspace: Workspace,
  id: string,
  state: DebateState,
  { onActivity, signal }: RunOptions,
): Promise<Receipt | Problem> {
  const feed = new Feed(workspace.repository);
  if (onActivity) feed.listen(onActivity);
  const job = debateJob(id, state);
  const { promise: ended, resolve } = resolvable();
  const jobs = new Jobs(workspace, feed, resolve);
  const stop = (): void => void jobs.stop();
  signal?.addEventListener('abort', stop);
  jobs.start(`debate:${id}`, job);
  if (jobs.isBusy) await ended;
  signal?.removeEventListener('abort', stop);
  const status = jobs.stateOf(job);
  if (status.state === 'done') return status.output as Receipt;
  const interrupted = problem(
    'interrupted',
    null,
    'The debate was interrupted.',
    'Run the same command again; finished turns are not paid for twice.',
  );
  return status.state === 'failed' ? status.problem : (status.state === 'idle' && status.held) || interrupted;
}

function resolvable(): { promise: Promise<void>; resolve: () => void } {
  let resolve = (): void => undefined;
  const promise = new Promise<void>((done) => {
    resolve = done;
  });
  return { promise, resolve };
}

/**
 * Holds a debate in this process, whatever git is doing, and then has its run committed. A failure is a result too,
 * with `gate_status` blocked; only wrong options are a problem.
 */
export async function holdDebate(
  workspace: Workspace,
  question: string,
  request: DebateRequest = {},
  options: RunOptions = {},
): Promise<CliResult | Problem> {
  const { config, invalid } = workspace.setup;
  const templates = openTemplates((path) => overrideIn(new Worktree(workspace.repository), path));
  const language = languageOf(question, config.language);
  const refuse = (run: string, cause: Problem): CliResult => {
    const strategy = STRATEGIES.find((name) => name === request.strategy) ?? 'debate';
    const providers = request.providers ?? unattendedNames(config.providers);
    return cliResult(
      refusedReceipt({ run, question: question.slice(0, 2000), language, strategy, providers }, cause),
      templates,
    );
  };
  if (question.trim() === '')
    return problem('usage', null, 'The question is empty.', 'Ask one, or pass - and write it to standard input.');
  const checked = checkOptions(request, unattendedNames(config.providers));
  if (isProblem(checked)) return checked.code === 'usage' ? checked : refuse('', invalid ?? checked);
  const tooLong = Buffer.byteLength(JSON.stringify(question)) > LIMITS.controlBytes - 4096;
  if (invalid || tooLong)
    return refuse(
      '',
      invalid ?? {
        ...tooLarge('the question', LIMITS.controlBytes),
        path: null,
        message: 'The question is larger than 1 MiB, which is the limit.',
      },
    );

  const settings = {
    ...checked,
    providers: [...checked.providers],
    context: request.context,
    timeout: request.timeout,
  };
  const { id, finish } = reserveRun(workspace, question, settings);
  const state: DebateState = {
    version: 1,
    kind: 'debate',
    topic: question.trim(),
    status: 'active',
    try: 1,
    created_at: new Date().toISOString(),
    language,
    ...settings,
  };
  const receipt = await runHere(workspace, id, state, options);
  if (isProblem(receipt) && receipt.code === 'interrupted') return refuse(id, receipt);
  const text = toJson({ ...state, topic: await redact(state.topic) });
  const saved = await submit(
    workspace,
    { files: [{ path: runPaths.state(id), text }], names: [id] },
    { ...options, until: 'recorded' },
  );
  const obstacle = isProblem(saved) ? saved : saved.daemon.waiting;
  if (obstacle)
    options.onActivity?.({
      time: new Date().toISOString(),
      kind: 'problem',
      problem: obstacle,
      message: `The run is not committed yet. ${obstacle.message}`,
    });
  if (isProblem(receipt)) return refuse(id, receipt);
  finish();
  return cliResult(receipt, templates);
}
