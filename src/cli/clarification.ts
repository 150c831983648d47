import { oneLine, printable } from '../core/escape.js';
import { isProblem, type Problem } from '../core/problem.js';
import type { RunReport } from '../core/report.js';
import { savedIdea } from '../engine/ideas.js';
import { answerRequest } from '../engine/requests.js';
import { readStatus } from '../engine/status.js';
import { type Submission, submit } from '../engine/submit.js';
import type { Workspace } from '../engine/workspace.js';
import { paint, print, progress, tell } from './output.js';
import { hasTerminal } from './prompt.js';
import { carryOut } from './session.js';

/** Puts a run's question to the person at the terminal. Nothing if they leave it for later. */
async function ask({ question = '', state }: RunReport, signal: AbortSignal): Promise<string | undefined> {
  const prompts = await import('@clack/prompts');
  const common = { output: process.stderr, signal };
  tell(`\n${printable(question)}\n`);
  if (state === 'blocked') {
    const consent = await prompts.confirm({ ...common, message: 'Run the fallback?', initialValue: false });
    return prompts.isCancel(consent) ? undefined : consent ? 'yes' : 'no';
  }
  const message = 'Your answer (Enter takes the recommended one, "skip" leaves it open)';
  const typed = await prompts.text({ ...common, message });
  return prompts.isCancel(typed) ? undefined : typed?.trim() || 'yes';
}

/** Sees an idea through: submits, asks its questions if there is a terminal, and prints what has come of it. */
export async function followIdea(
  workspace: Workspace,
  first: Submission | Problem,
  signal: AbortSignal,
): Promise<number | Problem> {
  if (isProblem(first)) return first;
  const [run = ''] = first.names;
  let submission: Submission | Problem = first;
  for (;;) {
    const status = await submit(workspace, submission, { onActivity: progress, signal });
    if (isProblem(status)) return status;
    const refusal = status.problems.find(
      ({ code, path }) => code !== 'ignored_file' && first.files.some((file) => file.path === path),
    );
    if (refusal) return refusal;
    const report = status.runs.find((one) => one.run === run);
    // While nothing can be committed an answer would lie there, and the same question come again.
    const isHeld = signal.aborted || status.daemon.waiting !== null || status.daemon.paused !== null;
    const answer = hasTerminal() && !isHeld && report?.question !== undefined ? await ask(report, signal) : undefined;
    if (answer === undefined) break;
    submission = answerRequest(await readStatus(workspace), run, answer);
  }
  const saved = await savedIdea(workspace, run);
  if (saved) {
    print(`${paint.bold(`${saved.id}: ${oneLine(saved.title)}`)}\n  ${saved.flow}`);
    for (const hotspot of saved.hotspots) print(`  * ${oneLine(hotspot)}`);
  }
  return saved?.project === undefined
    ? carryOut(workspace, { files: [], names: [run] }, { signal, until: 'recorded' })
    : carryOut(workspace, { files: [], names: [run, saved.project] }, { signal });
}
