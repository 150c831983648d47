import picocolors from 'picocolors';
import { oneLine } from '../core/escape.js';
import type { Problem } from '../core/problem.js';
import type { Activity, Listener } from '../engine/activity.js';
import { LiveLines } from './live.js';

function paletteFor(stream: NodeJS.WriteStream): ReturnType<typeof picocolors.createColors> {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  return picocolors.createColors(
    !NO_COLOR && (FORCE_COLOR ? FORCE_COLOR !== '0' : stream.isTTY === true && TERM !== 'dumb'),
  );
}

/** Colours for standard output, which has the results. */
export const paint = paletteFor(process.stdout);
/** Colours for standard error, which has the progress. */
export const tint = paletteFor(process.stderr);

const live = process.stderr.isTTY && process.env.TERM !== 'dumb' ? new LiveLines(process.stderr, tint.dim) : undefined;

export function print(text = ''): void {
  live?.erase();
  process.stdout.write(`${text}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

export function tell(text: string): void {
  live?.erase();
  process.stderr.write(`${text}\n`);
}

export function problemLines({ path, message, remedy }: Problem, colours = paint): string[] {
  return [
    `${colours.red('!')} ${path ? `${colours.bold(oneLine(path))}: ` : ''}${oneLine(message)}`,
    `  ${colours.dim(oneLine(remedy))}`,
  ];
}

export function printProblem(problem: Problem): void {
  tell(problemLines(problem, tint).join('\n'));
}

export function activityLine(activity: Activity): string | undefined {
  const { subject = '*', message } = activity;
  const text = oneLine(subject === '*' ? message : `${subject}: ${message}`);
  switch (activity.kind) {
    case 'transition':
      return `${tint.yellow(activity.commit?.slice(0, 7) ?? 'ignored')} ${text}`;
    case 'problem':
      return `${tint.red('problem')} ${text}`;
    case 'notice':
      return activity.notice.event === 'phase_finished'
        ? undefined
        : `${tint.cyan('notice ')} ${oneLine(`${activity.message}. ${activity.notice.text}`, 400)}`;
    case 'turn':
      return activity.turn.type === 'started' ? undefined : tint.dim(`        ${text}`);
    default:
      return `        ${text}`;
  }
}

/** The daemon's log. */
export function logger(format: 'text' | 'json'): Listener {
  return (activity) => {
    if (format === 'json')
      return tell(JSON.stringify({ level: activity.kind === 'problem' ? 'warn' : 'info', ...activity }));
    const line = activityLine(activity);
    if (line) tell(`${tint.dim(new Date(activity.time).toTimeString().slice(0, 8))} ${line}`);
  };
}

let lastSubject: string | undefined;

/** Shows what happens, and on a terminal who is being waited for. */
export function narrate(activity: Activity): void {
  // Turns stand under the line that names their job.
  const repeats = activity.kind === 'turn' && activity.subject === lastSubject;
  const line = activityLine(repeats ? { ...activity, subject: undefined } : activity);
  if (line) {
    tell(line);
    lastSubject = activity.subject;
  }
  live?.take(activity);
  live?.draw();
}

/** Progress of a command's own work. Its problems are part of its result. */
export function progress(activity: Activity): void {
  if (activity.kind !== 'problem') narrate(activity);
}
