import { isProblem, type Problem } from '../core/problem.js';
import { nameOf } from '../engine/reports.js';
import { readStatus, type Status } from '../engine/status.js';
import { recallStatus } from '../engine/status-memo.js';
import type { Submission, SubmitOptions } from '../engine/submit.js';
import { Workspace } from '../engine/workspace.js';
import type { Call, Handler } from './action.js';
import { print, progress } from './output.js';
import { renderStatus } from './status-view.js';

/** A handler that works in the repository. */
export function inWorkspace<Options>(
  handler: (workspace: Workspace, call: Call<Options>) => Promise<number | Problem>,
): Handler<Options> {
  return async (call) => {
    const workspace = await Workspace.open(call.folder);
    return isProblem(workspace) ? workspace : handler(workspace, call);
  };
}

const FAILURES = ['commit_failed', 'hook_refused', 'push_refused', 'remote_login'];

/** 1 if something failed or is blocked; waiting for a person, or for git, is no failure. */
export function exitStatus({ daemon, projects, runs }: Status): number {
  const failed = [daemon.waiting, daemon.remote].some((cause) => cause && FAILURES.includes(cause.code));
  return failed || [...projects, ...runs].some(({ state }) => state === 'blocked') ? 1 : 0;
}

/** Submits a request, shows its progress, and prints where its projects and runs then stand. */
export async function carryOut(
  workspace: Workspace,
  submission: Submission | Problem,
  options: SubmitOptions,
): Promise<number | Problem> {
  if (isProblem(submission)) return submission;
  const { submit } = await import('../engine/submit.js');
  const status = await submit(workspace, submission, { onActivity: progress, ...options });
  if (isProblem(status)) return status;
  const isOwn = (report: Parameters<typeof nameOf>[0]): boolean => submission.names.includes(nameOf(report));
  const refused = status.problems.filter(({ path }) => submission.files.some((file) => file.path === path));
  const general = status.problems.filter(
    (problem) =>
      problem === status.daemon.waiting || problem === status.daemon.remote || problem.code.endsWith('_config'),
  );
  const own: Status = {
    ...status,
    projects: status.projects.filter(isOwn),
    runs: status.runs.filter(isOwn),
    problems: [...general, ...refused],
  };
  print(await renderStatus(own, { brief: true }));
  return refused.some(({ code }) => code !== 'ignored_file') || options.signal?.aborted ? 1 : exitStatus(own);
}

/** A command that makes its request from the status. */
export function requesting<Options>(
  request: (status: Status, call: Call<Options>) => Submission | Problem,
  until?: SubmitOptions['until'],
): Handler<Options> {
  return inWorkspace(async (workspace, call) =>
    carryOut(workspace, request(recallStatus(call.folder) ?? (await readStatus(workspace)), call), {
      signal: call.signal,
      until,
    }),
  );
}
