import fs from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { oneLine, printable } from '../../core/escape.js';
import { LIMITS } from '../../core/limits.js';
import { isProblem, type Problem, problem } from '../../core/problem.js';
import type { ReviewRequest } from '../../engine/reviews.js';
import { statOf } from '../../repo/files.js';
import { decode } from '../../repo/text.js';
import { tooLarge } from '../../repo/worktree.js';
import { checkTrigger, type TriggerCheck } from '../../workflows/review/trigger/check.js';
import type { Call, Handler } from '../action.js';
import { print, printJson, printProblem, progress, tell } from '../output.js';

interface Options extends ReviewRequest {
  readonly check?: string;
  readonly json?: boolean;
}

/** Any file, in a repository or not: it is only read, and only by this process. */
function readDocument(folder: string, typed: string): string | Problem {
  const path = resolve(folder, typed);
  const stats = statOf(path);
  if (!stats) return problem('missing_file', typed, 'There is no such file.', 'Check the path.');
  if (stats.isSymbolicLink())
    return problem(
      'symbolic_link',
      typed,
      'It is a symbolic link, and links are not followed.',
      'Name the file itself.',
    );
  if (!stats.isFile()) return problem('not_a_file', typed, 'It is not a regular file.', 'Name a Markdown file.');
  return stats.size > LIMITS.documentBytes
    ? tooLarge(typed, LIMITS.documentBytes)
    : decode(fs.readFileSync(path), typed);
}

function describe({ trigger, signals, topic, excluded }: TriggerCheck): string {
  const why = excluded
    ? `${excluded.case}, line ${excluded.passage.line}: ${excluded.passage.text}`
    : `${signals.length} of 5 signals; 2 are needed`;
  const found = signals.flatMap(({ signal, passages }) => [
    `  ${signal}`,
    ...passages.map(({ line, text }) => `    line ${line}: ${text}`),
  ]);
  return [`trigger: ${trigger} (${why})`, `topic: ${topic}`, `signals:${found[0] ? '' : ' none'}`, ...found].join('\n');
}

function check({ folder, args: [topic], options }: Call<Options>, typed: string): number | Problem {
  if (topic !== undefined) return problem('usage', null, '--check takes no topic.', 'Give only the file.');
  const text = readDocument(folder, typed);
  if (isProblem(text)) return text;
  const result = checkTrigger(text);
  if (options.json) printJson({ version: 1, ...result });
  else print(describe(result));
  return 0;
}

/** A path as typed in a folder, from the repository's root. One that names nothing there may be from the root already. */
function fromRoot(root: string, folder: string, typed: string): string {
  const path = resolve(folder, typed);
  return statOf(path) ? relative(root, join(fs.realpathSync(dirname(path)), basename(path))) : typed;
}

async function hold(call: Call<Options>): Promise<number | Problem> {
  const [{ holdReview, reviewRequest }, { inWorkspace }] = await Promise.all([
    import('../../engine/reviews.js'),
    import('../session.js'),
  ]);
  return inWorkspace<Options>(async (workspace, { folder, args: [topic = ''], options, signal }) => {
    const file = options.file && fromRoot(workspace.repository.root, folder, options.file);
    const request = await reviewRequest(workspace, topic, { ...options, file });
    const held = await holdReview(workspace, request, { signal, onActivity: progress });
    if (isProblem(held)) return held;
    const { run, report = null, reused = null, problems, failed } = held;
    if (options.json) printJson({ version: 1, ...run, reused, report, problems });
    else if (report) print(printable(report));
    for (const cause of problems) printProblem(cause);
    if (run?.output) tell(`${reused ? `Reused from ${reused}; --fresh asks anew. ` : ''}The report: ${run.output}`);
    else if (run?.state === 'cancelled') tell(`${run.run} was cancelled.`);
    else tell(oneLine(`The review waits for ${held.waitingFor}.${run?.next ? ` Next: ${run.next}` : ''}`));
    return failed || signal.aborted ? 1 : 0;
  })(call);
}

export const review: Handler<Options> = async (call) =>
  call.options.check === undefined ? hold(call) : check(call, call.options.check);
