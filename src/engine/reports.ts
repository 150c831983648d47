import { fold, nearest } from '../core/names.js';
import { type Problem, problem } from '../core/problem.js';
import type { Report } from '../core/report.js';
import type { Status } from './status.js';

export function nameOf(report: Report): string {
  return 'project' in report ? report.project : report.run;
}

/** The project or run with a name or task ID. */
export function findReport({ projects, runs }: Status, name: string): Report | Problem {
  const reports = [...projects, ...runs];
  const found =
    reports.find((report) => fold(nameOf(report)) === fold(name)) ??
    projects.find(({ task_id }) => fold(task_id) === fold(name));
  if (found) return found;
  const meant = nearest(name, reports.map(nameOf));
  return problem(
    'unknown_project',
    null,
    `No project or run is named "${name}".`,
    meant ? `Did you mean "${meant}"?` : '"kickoff status" lists them.',
  );
}
