import { oneLine } from '../core/escape.js';
import type { Report } from '../core/report.js';
import { nameOf, type Status } from '../engine/status.js';
import { paint, problemLines } from './output.js';

function reportLines(report: Report): string[] {
  const place = 'project' in report ? `phase ${report.phase}` : report.kind;
  return [
    `${paint.bold(oneLine(nameOf(report)))}  ${place}  ${report.state}`,
    `  waiting for ${oneLine(report.waiting_for)}`,
    ...report.problems.flatMap((problem) => problemLines(problem).map((line) => `  ${line}`)),
    ...(report.next ? [`  next: ${paint.cyan(oneLine(report.next))}`] : []),
  ];
}

/** With `brief`, only what a command that has just run needs to add. */
export function renderStatus({ daemon, projects, runs, problems }: Status, { brief = false } = {}): string {
  const reports = [...projects, ...runs];
  return [
    ...(brief
      ? []
      : [daemon.running ? `The daemon is running (process ${daemon.pid}).` : 'The daemon is not running.']),
    ...(daemon.paused === null ? [] : [`Everything is paused: ${daemon.paused}. Next: kickoff resume`]),
    ...(reports.length === 0 && !brief ? ['No projects yet. Next: kickoff new "<topic>"'] : []),
    ...reports.flatMap(reportLines),
    ...problems.flatMap((problem) => problemLines(problem)),
  ].join('\n');
}
