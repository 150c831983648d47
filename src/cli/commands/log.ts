import { oneLine } from '../../core/escape.js';
import { isProblem } from '../../core/problem.js';
import { readLog } from '../../engine/history.js';
import { findReport, nameOf } from '../../engine/reports.js';
import { readStatus } from '../../engine/status.js';
import { paint, print, printJson } from '../output.js';
import { inWorkspace } from '../session.js';

export const log = inWorkspace<{ json?: boolean; limit?: number }>(
  async (workspace, { args: [project], options: { json, limit } }) => {
    let entries = await readLog(workspace, { project, limit });
    if (project !== undefined && entries.length === 0) {
      const report = findReport(await readStatus(workspace), project);
      if (isProblem(report)) return report;
      entries = await readLog(workspace, { project: nameOf(report), limit });
    }
    const lines = entries.map(({ commit, time, project: name, transition, trigger, actor, cost }) => {
      const details = [trigger, actor !== 'kickoffd' && actor, cost !== '0 calls' && cost].filter(Boolean).join('; ');
      return `${paint.yellow(commit.slice(0, 7))} ${time.slice(0, 16).replace('T', ' ')} ${oneLine(`${name}: ${transition}`)} ${paint.dim(`(${oneLine(details)})`)}`;
    });
    if (json) printJson(entries);
    else print(lines.join('\n') || 'No transitions yet.');
    return 0;
  },
);
