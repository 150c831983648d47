import { oneLine } from '../../core/escape.js';
import { isProblem } from '../../core/problem.js';
import { runOnce, startDaemon } from '../../engine/daemon.js';
import { nextActions } from '../../engine/status.js';
import type { Workspace } from '../../engine/workspace.js';
import { logger, print, problemLines } from '../output.js';
import { exitStatus, inWorkspace } from '../session.js';

async function printNextActions(workspace: Workspace): Promise<number> {
  const { actions, status } = await nextActions(workspace);
  for (const action of actions) {
    const [verb, what] = action.kind === 'job' ? ['run   ', action.label] : ['commit', action.summary];
    print(`would ${verb}  ${oneLine(`${action.subject}: ${what}`)}`);
    for (const { op, path } of action.kind === 'job' ? [] : action.edits)
      print(`                ${op} ${oneLine(path)}`);
  }
  if (actions.length === 0) print('Nothing to do.');
  const problems = [...status.problems, ...[...status.projects, ...status.runs].flatMap((report) => report.problems)];
  for (const problem of problems) print(problemLines(problem).join('\n'));
  return workspace.setup.invalid ? 1 : 0;
}

export const run = inWorkspace<{ once?: boolean; dryRun?: boolean; logFormat: 'text' | 'json' }>(
  async (workspace, { options, signal }) => {
    if (options.dryRun) return printNextActions(workspace);
    const running = { onActivity: logger(options.logFormat), signal };
    if (options.once) {
      const status = await runOnce(workspace, running);
      return isProblem(status) ? status : exitStatus(status);
    }
    const daemon = await startDaemon(workspace, running);
    if (isProblem(daemon)) return daemon;
    await daemon.stopped;
    return 0;
  },
);
