import { once } from 'node:events';
import { isProblem, messageOf, type Problem } from '../../core/problem.js';
import { findReport, readStatus, type Status } from '../../engine/status.js';
import type { Workspace } from '../../engine/workspace.js';
import { print, printJson, tell } from '../output.js';
import { inWorkspace } from '../session.js';

const HOME_AND_CLEAR = '\u001b[H\u001b[J';

function about(status: Status, name: string | undefined): Status | Problem {
  const report = name === undefined ? undefined : findReport(status, name);
  if (!report || isProblem(report)) return report ?? status;
  const { projects, runs } = status;
  return { ...status, projects: projects.filter((one) => one === report), runs: runs.filter((one) => one === report) };
}

/** Shows the status again whenever it reads differently: in place on a terminal, one after another in a pipe. */
async function watch(workspace: Workspace, render: (status: Status) => string, signal: AbortSignal): Promise<void> {
  const { Monitor } = await import('../../web/monitor.js');
  const monitor = new Monitor(workspace, (error) => tell(messageOf(error)));
  const { isTTY } = process.stdout;
  let shown = '';
  const show = async (): Promise<void> => {
    const text = render(await monitor.lastStatus());
    if (text !== shown)
      print(isTTY ? HOME_AND_CLEAR + text.split('\n', process.stdout.rows - 1 || undefined).join('\n') : text);
    shown = text;
  };
  await monitor.follow(() => void show(), signal);
  if (!signal.aborted) await Promise.race([once(signal, 'abort'), once(process.stdout, 'error')]);
  await monitor.close();
}

export const status = inWorkspace<{ json?: boolean; watch?: boolean; all?: boolean }>(
  async (workspace, { args: [name], options, signal }) => {
    const [first, view] = await Promise.all([
      readStatus(workspace).then((whole) => about(whole, name)),
      options.json ? undefined : import('../status-view.js'),
    ]);
    if (isProblem(first)) return first;
    const render = (whole: Status): string => {
      const part = about(whole, name);
      return view && !isProblem(part) ? view.renderStatus(part, options) : JSON.stringify(part);
    };
    if (options.watch) await watch(workspace, render, signal);
    else if (view) print(render(first));
    else printJson(first);
    return 0;
  },
);
