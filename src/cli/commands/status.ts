import { isProblem } from '../../core/problem.js';
import { findReport, readStatus } from '../../engine/status.js';
import { print, printJson } from '../output.js';
import { inWorkspace } from '../session.js';
import { renderStatus } from '../status-view.js';

export const status = inWorkspace<{ json?: boolean }>(async (workspace, { args: [name], options }) => {
  const all = await readStatus(workspace);
  const report = name === undefined ? undefined : findReport(all, name);
  if (isProblem(report)) return report;
  const shown = report
    ? { ...all, projects: all.projects.filter((one) => one === report), runs: all.runs.filter((one) => one === report) }
    : all;
  if (options.json) printJson(shown);
  else print(renderStatus(shown));
  return 0;
});
