import type { Problem } from '../../core/problem.js';
import { isProblem } from '../../core/problem.js';
import { findReport } from '../../engine/reports.js';
import type { Status } from '../../engine/status.js';
import { recallStatus } from '../../engine/status-memo.js';
import type { Handler } from '../action.js';
import { print, printJson } from '../output.js';
import { renderStatus } from '../status-view.js';

function about(status: Status, name: string | undefined): Status | Problem {
  const report = name === undefined ? undefined : findReport(status, name);
  if (!report || isProblem(report)) return report ?? status;
  const { projects, runs } = status;
  return { ...status, projects: projects.filter((one) => one === report), runs: runs.filter((one) => one === report) };
}

export const status: Handler<{ json?: boolean; watch?: boolean; all?: boolean }> = async (call) => {
  const { folder, args, options } = call;
  const reading = (): Promise<typeof import('../status-reading.js')> => import('../status-reading.js');
  const whole = recallStatus(folder) ?? (await (await reading()).readAfresh(folder));
  const first = isProblem(whole) ? whole : about(whole, args[0]);
  if (isProblem(first)) return first;
  const render = async (latest: Status): Promise<string> => {
    const part = about(latest, args[0]);
    return options.json || isProblem(part) ? JSON.stringify(part) : renderStatus(part, options);
  };
  if (options.watch) return (await reading()).watching(render)(call);
  if (options.json) printJson(first);
  else print(await render(first));
  return 0;
};
