import { splitFrontMatter } from '../core/front-matter.js';
import { isProblem, type Problem, problem } from '../core/problem.js';
import type { RunReport } from '../core/report.js';
import { examine } from '../workflows/review/intake.js';
import { stateOf } from '../workflows/review/state.js';
import { Planner } from './planner.js';
import { runRequest } from './requests.js';
import { inspect } from './status.js';
import { type Submission, type SubmitOptions, submit } from './submit.js';
import type { Workspace } from './workspace.js';

export interface ReviewRequest {
  /** The document to review, from the repository's root. With it the topic may be empty. */
  readonly file?: string;
  /** The project that gets the advice; otherwise the one that the document belongs to. */
  readonly project?: string;
  readonly providers?: readonly string[];
  readonly rounds?: number;
  /** Takes no result of the last 30 minutes. */
  readonly fresh?: boolean;
}

/**
 * What `kickoff review` drops, checked first so that a mistake leaves no file behind. It names the speakers and rounds,
 * so that this process's environment variables count even when a daemon does the work.
 */
export async function reviewRequest(
  workspace: Workspace,
  topic: string,
  { file, project, providers, rounds, fresh }: ReviewRequest = {},
): Promise<Submission | Problem> {
  if (topic.trim() === '' && file === undefined)
    return problem('usage', null, 'There is nothing to review.', 'Give a topic, or a document with --file.');
  const { status, view } = await inspect(workspace);
  if (workspace.setup.invalid && status.daemon.pid === null) return workspace.setup.invalid;
  const flags = { file, project, providers: providers?.slice(), rounds, fresh };
  const examined = await examine(topic.trim(), flags, '', view());
  if (isProblem(examined)) return examined;
  const { topic: about, check: _, ...settled } = examined.opening;
  return runRequest('review', about, settled);
}

export interface HeldReview {
  /** Whether it was refused, is blocked or was cancelled. Waiting is no failure. */
  readonly failed: boolean;
  readonly waitingFor: string;
  readonly problems: readonly Problem[];
  /** Absent if the request is still waiting: for git, or for everything to be resumed. */
  readonly run?: RunReport;
  /** The report in Markdown, without its front matter, once there is one. */
  readonly report?: string;
  /** The earlier run whose result it is. */
  readonly reused?: string;
}

/** Submits a `reviewRequest` and sees it through. */
export async function holdReview(
  workspace: Workspace,
  submission: Submission | Problem,
  options: SubmitOptions = {},
): Promise<HeldReview | Problem> {
  if (isProblem(submission)) return submission;
  const status = await submit(workspace, submission, options);
  if (isProblem(status)) return status;
  const run = status.runs.find((one) => submission.names.includes(one.run));
  const refused = status.problems.filter(({ path }) => submission.files.some((file) => file.path === path));
  const { paused, waiting } = status.daemon;
  const isBroken = waiting?.code === 'commit_failed' || waiting?.code === 'hook_refused';
  const standing = {
    run,
    failed: isBroken || (run ? run.state === 'blocked' || run.state === 'cancelled' : refused.length > 0),
    waitingFor: run?.waiting_for ?? (paused === null ? 'its request to be taken in' : '"kickoff resume"'),
    problems: [...(waiting ? [waiting] : []), ...refused, ...(run?.problems ?? [])],
  };
  if (!run?.output) return standing;
  const view = new Planner(workspace).view((job) => workspace.records.stateOf(job, false));
  const file = await view.read(run.output);
  const split = file && !isProblem(file) ? splitFrontMatter(file.text, file.path) : undefined;
  const report = isProblem(split) ? undefined : split?.body.trim();
  return { ...standing, report, reused: (await stateOf(run.run, view))?.reuses };
}
