import { randomUUID } from 'node:crypto';
import { stringify } from 'yaml';
import { type ControlKind, eventPath } from '../core/events.js';
import { withFrontMatter } from '../core/front-matter.js';
import { isName, slug } from '../core/names.js';
import { PAUSE_FILE } from '../core/paths.js';
import { isProblem, type Problem, problem } from '../core/problem.js';
import type { ProjectReport, Report } from '../core/report.js';
import { runId } from '../core/run.js';
import { redoRefusal } from '../workflows/kickoff/control.js';
import { headline, nameTaken, projectName } from '../workflows/kickoff/intake.js';
import { findReport, nameOf } from './reports.js';
import type { Status } from './status.js';
import type { Submission } from './submit.js';

/** What each command drops, checked against the status first so that a mistake leaves no file behind. */

export function findProject(status: Status, name: string): ProjectReport | Problem {
  const report = findReport(status, name);
  return isProblem(report) || 'project' in report
    ? report
    : problem('unknown_project', null, `"${name}" is a run, not a project.`, 'Name a project.');
}

export function kickoffRequest(
  status: Status,
  topic: string,
  flags: { project?: string; task?: string; language?: 'en' | 'ko' } = {},
): Submission | Problem {
  const usage = (message: string, remedy: string): Problem => problem('usage', null, message, remedy);
  const project = flags.project === undefined ? slug(headline(topic)) : projectName(flags.project);
  if (topic.trim() === '') return usage('The topic is empty.', 'Say in a sentence what the project is about.');
  if (/[/\\]/.test(flags.project ?? '') || project === '')
    return usage('That makes no project name.', 'Give one of letters, digits and hyphens with --project.');
  if (flags.task !== undefined && !isName(flags.task))
    return usage(`"${flags.task}" is no task ID.`, 'Use letters, digits, dots and hyphens.');
  const taken = [project, flags.task].find((name) => name !== undefined && !isProblem(findReport(status, name)));
  if (taken) return nameTaken(taken, null);
  const text = withFrontMatter({ project, task: flags.task, language: flags.language }, `${topic.trim()}\n`);
  return { files: [{ path: eventPath(project, 'kickoff'), text }], names: [project] };
}

/** An idea or a review. Its one name is the ID of the run that it will start. */
export function runRequest(
  kind: 'idea' | 'review',
  topic: string,
  flags: Record<string, unknown> = {},
): Submission | Problem {
  if (topic.trim() === '') return problem('usage', null, 'The topic is empty.', 'Say in a sentence what it is about.');
  const id = runId(kind, headline(topic), new Date(), randomUUID());
  return { files: [{ path: eventPath(id, kind), text: withFrontMatter(flags, `${topic.trim()}\n`) }], names: [id] };
}

export function answerRequest(status: Status, name: string, answer: string): Submission | Problem {
  const report = findReport(status, name);
  if (isProblem(report)) return report;
  if (answer.trim() === '') return problem('usage', null, 'The answer is empty.', 'Give one.');
  if ('run' in report && report.question !== undefined) return controlOf([report], 'answer', { answer });
  return problem('no_question', null, `"${name}" is not waiting for an answer.`, 'See "kickoff status".');
}

export function markerRequest(status: Status, name: string, phase: number, output?: string): Submission | Problem {
  const report = findProject(status, name);
  if (isProblem(report)) return report;
  const file = {
    path: eventPath(report.task_id, 'done', phase),
    text: output === undefined ? '' : stringify({ output }),
  };
  return { files: phase < report.phase || report.state === 'done' ? [] : [file], names: [report.project] };
}

function controlOf(reports: readonly Report[], kind: ControlKind, fields: object = {}): Submission {
  const text = stringify({ ...fields, at: new Date().toISOString() });
  return {
    files: reports.map((report) => ({ path: eventPath(nameOf(report), kind), text })),
    names: reports.map(nameOf),
  };
}

export function redoRequest(status: Status, name: string, phase: number, note?: string): Submission | Problem {
  const report = findProject(status, name);
  if (isProblem(report)) return report;
  return redoRefusal(phase, report.phase, null) ?? controlOf([report], 'redo', { phase, note });
}

/** Without a name: `pause` and `resume` are for everything, `retry` for all that is blocked, `cancel` for the only open one. */
export function controlRequest(
  status: Status,
  kind: 'pause' | 'resume' | 'cancel' | 'retry',
  name?: string,
  reason?: string,
): Submission | Problem {
  const reports = [...status.projects, ...status.runs];
  const open = reports.filter(({ state }) => state !== 'done' && state !== 'cancelled');
  if (name !== undefined) {
    const report = findReport(status, name);
    if (isProblem(report)) return report;
    if (open.includes(report)) return controlOf([report], kind);
    const remedy =
      'project' in report && report.phase < 4
        ? `"kickoff redo ${report.project} --phase N" takes it up again.`
        : 'Start a new one.';
    return kind === 'cancel' ? controlOf([], kind) : problem('not_open', null, `"${name}" is ${report.state}.`, remedy);
  }
  if (kind === 'pause')
    return { files: [{ path: PAUSE_FILE, text: `${reason ?? 'paused by a person'}\n` }], names: [] };
  if (kind === 'resume') return { files: [{ path: PAUSE_FILE, text: null }], names: open.map(nameOf) };
  // Running a dispatch again may do its work twice, so it is never swept up with the rest.
  if (kind === 'retry')
    return controlOf(
      open.filter((report) => report.state === 'blocked' && !('phase' in report && report.phase === 4)),
      kind,
    );
  return open.length === 1
    ? controlOf(open, kind)
    : problem('usage', null, `${open.length} projects and runs are open.`, 'Name the one to cancel.');
}
