import { oneLine, printable } from '../core/escape.js';
import type { Activity, ProjectReport, Report, RunReport, ScheduleReport } from '../core/report.js';
import { nameOf } from '../engine/reports.js';
import type { Status } from '../engine/status.js';
import { paint, problemLines } from './output.js';

interface Row {
  readonly cells: readonly string[];
  /** The colour of each cell, applied after padding. */
  readonly colours?: readonly (((text: string) => string) | undefined)[];
  readonly notes?: readonly string[];
}

export interface StatusOptions {
  /** Only what a command that has just run needs to add. */
  readonly brief?: boolean;
  /** Lists every finished project and run, not only a few. */
  readonly all?: boolean;
}

const PHASES = ['research', 'meeting', 'documents', 'approval', 'dispatch'];
/** What needs a person comes first. */
const ORDER: readonly Activity[] = [
  'approval',
  'blocked',
  'waiting',
  'paused',
  'running',
  'dispatched',
  'done',
  'cancelled',
];
const COLOURS: Partial<Record<Activity, (text: string) => string>> = {
  approval: paint.yellow,
  blocked: paint.red,
  running: paint.blue,
  dispatched: paint.green,
  done: paint.green,
  cancelled: paint.dim,
};
const FINISHED_SHOWN = 5;

const isOver = ({ state }: Report): boolean => state === 'done' || state === 'cancelled';

async function table(heads: readonly string[], rows: readonly Row[]): Promise<string[]> {
  if (rows.length === 0) return [];
  const all = [{ cells: heads, colours: heads.map(() => paint.dim) }, ...rows];
  // Loading the library takes longer than the rest of the table, and most tables have nothing for it to measure.
  const isNarrow = (cell: string): boolean => !/[^ -~●◐○]/.test(cell);
  const measure = all.every(({ cells }) => cells.every(isNarrow)) ? undefined : (await import('string-width')).default;
  const widthOf = (cell = ''): number => (measure && !isNarrow(cell) ? measure(cell) : cell.length);
  const widths = heads.map((_, column) => all.reduce((most, { cells }) => Math.max(most, widthOf(cells[column])), 0));
  const line = ({ cells, colours }: Row): string =>
    cells
      .map((cell, column) => {
        const padding = column === heads.length - 1 ? 0 : (widths[column] as number) - widthOf(cell);
        return (cell && (colours?.[column] ?? String)(cell)) + ' '.repeat(padding);
      })
      .join('  ')
      .trimEnd();
  return ['', ...all.flatMap((row: Row) => [line(row), ...(row.notes ?? []).map((note) => `  ${note}`)])];
}

function phaseBar({ phase, state }: ProjectReport): string {
  const mark = (step: number): string => (step < phase || state === 'done' ? '●' : step === phase ? '◐' : '○');
  return `${PHASES.map((_, step) => mark(step)).join('')} ${phase} ${PHASES[phase]}`;
}

function runNotes({ question, detail, output }: RunReport): string[] {
  return [
    ...(question ? printable(question).trimEnd().split('\n') : []),
    ...(output ? [oneLine(output)] : []),
    ...(detail ? [printable(detail).replaceAll('\n', ' ')] : []),
  ];
}

function rowOf(report: Report): Row {
  const isProject = 'project' in report;
  return {
    cells: [
      oneLine(nameOf(report)),
      isProject ? phaseBar(report) : report.kind,
      report.state,
      oneLine(report.next ?? ''),
    ],
    colours: [paint.bold, undefined, COLOURS[report.state], paint.cyan],
    notes: [
      ...(isOver(report) ? [] : [paint.dim(`waiting for ${oneLine(report.waiting_for)}`)]),
      ...(isProject ? [] : runNotes(report)),
      ...report.problems.flatMap((problem) => problemLines(problem)),
    ],
  };
}

async function reportTable(heads: readonly string[], reports: readonly Report[], all: boolean): Promise<string[]> {
  const rank = ({ state }: Report): number => ORDER.indexOf(state);
  const over = reports.filter((report) => isOver(report) && report.problems.length === 0);
  const hidden = new Set(all ? [] : over.slice(0, -FINISHED_SHOWN));
  const shown = reports.filter((report) => !hidden.has(report)).sort((a, b) => rank(a) - rank(b));
  const rest = hidden.size > 0 ? [paint.dim(`and ${hidden.size} more that are over: kickoff status --all`)] : [];
  return [...(await table(heads, shown.map(rowOf))), ...rest];
}

function scheduleRow({ name, cron, timezone, does, next_run }: ScheduleReport): Row {
  const options = { timeZone: timezone, dateStyle: 'short', timeStyle: 'short' } as const;
  const next = next_run ? `${new Date(next_run).toLocaleString('sv-SE', options)} ${timezone}` : 'never';
  return { cells: [name, cron, next, does].map((cell) => oneLine(cell, 80)), colours: [paint.bold] };
}

export async function renderStatus(
  status: Status,
  { brief = false, all = false }: StatusOptions = {},
): Promise<string> {
  const { daemon, projects, runs, schedules, problems } = status;
  const running = daemon.running
    ? `The daemon is running on ${oneLine(daemon.branch ?? 'no branch')} (process ${daemon.pid}).`
    : `The daemon is not running. Start it with: ${paint.cyan('kickoff run')}`;
  const isEmpty = projects.length + runs.length === 0 && !brief;
  return [
    ...(brief ? [] : [running]),
    ...(daemon.paused === null
      ? []
      : [`Everything is paused: ${daemon.paused}. Next: ${paint.cyan('kickoff resume')}`]),
    ...(isEmpty ? [`No projects yet. Next: ${paint.cyan('kickoff new "<topic>"')}`] : []),
    ...(await reportTable(['PROJECT', 'PHASE', 'STATE', 'NEXT'], projects, all)),
    ...(await reportTable(['RUN', 'KIND', 'STATE', 'NEXT'], runs, all)),
    ...(await table(['SCHEDULE', 'CRON', 'NEXT RUN', 'DOES'], brief ? [] : schedules.map(scheduleRow))),
    ...(problems.length > 0 ? ['', ...problems.flatMap((problem) => problemLines(problem))] : []),
  ]
    .join('\n')
    .replace(/^\n/, '');
}
