import * as z from 'zod';
import type { Change, Edit, Job, JobState } from './action.js';
import { type Control, readControls } from './controls.js';
import { conform, parseJson, toJson } from './data.js';
import { oneLine } from './escape.js';
import { LIMITS } from './limits.js';
import { dateOf, digest, isName, slug } from './names.js';
import { RUNS, runPaths } from './paths.js';
import { isProblem, type Problem, problem } from './problem.js';
import { problemSchema } from './problem-schema.js';
import type { Activity } from './report.js';
import type { File, View } from './view.js';
import type { Decision } from './workflow.js';

/** What the `state.json` of every run has. A workflow extends it with its own keys; unknown ones are kept. */
export const runSchema = z.looseObject({
  version: z.literal(1, { error: 'this kickoffd reads version 1; upgrade it' }),
  kind: z.string(),
  topic: z.string(),
  status: z.enum(['active', 'paused', 'cancelled', 'blocked', 'done']).default('active'),
  /** Raised by `retry`. */
  try: z.int().min(1).default(1),
  created_at: z.string(),
  /** The file that holds the result. */
  output: z.string().nullish(),
  /** Why it is blocked. */
  problem: problemSchema.nullish(),
});

export type RunState = z.output<typeof runSchema>;

export interface Run<State extends RunState> {
  readonly id: string;
  readonly state: State;
  /** The state file. It is not committed when a person has just dropped or edited it. */
  readonly file: File;
  /** The controls that are left for the workflow: `answer` and `redo`. */
  readonly controls: readonly Control[];
}

/** A workflow's decision about an active run, with its share of the report. */
export interface RunOutcome extends Pick<Decision, 'action' | 'abort' | 'wakeAt'> {
  readonly activity: Activity;
  readonly waitingFor: string;
  readonly next?: string;
  readonly problems?: readonly Problem[];
}

/** A run's ID begins with its kind, which tells whose it is without reading it. `unique` tells it from its like. */
export function runId(kind: string, topic: string, time: Date, unique: string): string {
  return [kind, dateOf(time).replaceAll('-', ''), slug(topic, 24), digest(unique, 6)].filter(Boolean).join('-');
}

/** The run that a request starts. A command names its request after the run, so that it knows what to follow. */
export function requestedRunId(kind: string, name: string, topic: string, time: Date): string {
  const isRunId = isName(name) && new RegExp(`^${kind}-\\d{8}-(.+-)?[0-9a-f]{6}$`).test(name);
  return isRunId ? name : runId(kind, name, time, `${time.toISOString()} ${name} ${topic}`);
}

export function runIds(kind: string, view: View<unknown>): string[] {
  return view
    .list(RUNS)
    .flatMap((entry) => (entry.startsWith(`${kind}-`) && entry.endsWith('/') ? [entry.slice(0, -1)] : []));
}

/** A change that leaves a run in a new state. A person's edit of the state counts as taken in by it. */
export function runChange(
  id: string,
  state: RunState | undefined,
  change: Omit<Change, 'kind' | 'subject' | 'edits'> & { edits?: readonly Edit[] },
): RunOutcome {
  const path = runPaths.state(id);
  const own: Edit[] = state
    ? [
        { op: 'keep', path },
        { op: 'write', path, text: toJson(state) },
      ]
    : [];
  return {
    activity: 'running',
    waitingFor: `the daemon, to ${change.summary}`,
    action: { kind: 'change', subject: id, ...change, edits: [...(change.edits ?? []), ...own] },
  };
}

/** Asks for a job that has no outcome yet. */
export function awaitJob(
  job: Job,
  status: JobState,
): Pick<RunOutcome, 'action' | 'activity' | 'waitingFor' | 'problems'> {
  const held = status.state === 'idle' ? status.held : undefined;
  if (held) return { action: job, activity: 'paused', waitingFor: held.message, problems: [held] };
  return { action: job, activity: 'running', waitingFor: `the models, on the ${job.label}` };
}

export function blockRun(
  { id, state }: Pick<Run<RunState>, 'id' | 'state'>,
  cause: Problem,
  change: Partial<Pick<Change, 'edits' | 'spend'>> = {},
): RunOutcome {
  const notices = [{ event: 'blocked', title: `${id} is blocked`, text: `${cause.message} ${cause.remedy}` }] as const;
  const blocked: RunState = { ...state, status: 'blocked', problem: problemSchema.parse(cause) };
  return runChange(id, blocked, {
    summary: `block the ${state.kind} (${cause.code})`,
    trigger: 'job',
    notices,
    ...change,
  });
}

function steered(state: RunState, kind: Control['kind']): RunState | undefined {
  const { status } = state;
  if (kind === 'cancel' && status !== 'done' && status !== 'cancelled') return { ...state, status: 'cancelled' };
  if (kind === 'pause' && status === 'active') return { ...state, status: 'paused' };
  if (kind === 'resume' && status === 'paused') return { ...state, status: 'active' };
  return kind === 'retry' && status === 'blocked'
    ? { ...state, status: 'active', try: state.try + 1, problem: undefined }
    : undefined;
}

function atRest(id: string, { status, problem: cause }: RunState): RunOutcome | undefined {
  if (status === 'done') return { activity: 'done', waitingFor: 'nothing: it is finished' };
  if (status === 'cancelled') return { activity: 'cancelled', waitingFor: 'nothing: it was cancelled', abort: true };
  if (status === 'paused')
    return { activity: 'paused', waitingFor: 'a person to resume it', next: `kickoff resume ${id}` };
  if (status !== 'blocked') return undefined;
  return {
    activity: 'blocked',
    waitingFor: 'a person: it failed',
    next: `kickoff retry ${id}`,
    problems: cause ? [cause] : [],
  };
}

/**
 * What all runs share: reading the state, `pause`, `resume`, `cancel` and `retry`, committing a person's edit, and the
 * report. `advance` decides for an active run; if it makes no change, an edit is committed as it is first.
 */
export async function stepRun<State extends RunState>(
  id: string,
  schema: z.ZodType<State>,
  view: View<unknown>,
  advance: (run: Run<State>) => Promise<RunOutcome>,
): Promise<Decision> {
  const path = runPaths.state(id);
  const file = await view.read(path, LIMITS.controlBytes);
  if (!file) return { abort: true };
  const report = (
    state: Pick<RunState, 'topic' | 'output'>,
    outcome: RunOutcome,
    more: readonly Problem[] = [],
  ): Decision => {
    const { action, abort, wakeAt, activity, waitingFor, next = null, problems = [] } = outcome;
    const standing = { state: activity, waiting_for: waitingFor, next, problems: [...problems, ...more] };
    return {
      action,
      abort,
      wakeAt,
      report: {
        run: id,
        kind: id.split('-')[0] ?? '',
        topic: oneLine(state.topic.slice(0, 400), 200),
        ...standing,
        output: state.output ?? null,
      },
    };
  };
  const parsed = isProblem(file) ? file : conform(parseJson(file.text, path), schema, path, 'invalid_state');
  if (isProblem(parsed) || isProblem(file)) {
    return report(
      { topic: id },
      { activity: 'waiting', waitingFor: 'its state file to be repaired', problems: [parsed as Problem] },
    );
  }
  const state = parsed.value;
  const { controls, problems } = await readControls(view.events(id), view);
  const control = controls.find(({ kind }) => kind !== 'answer' && kind !== 'redo');
  if (control) {
    const { kind } = control;
    const next = steered(state, kind);
    const change = {
      summary: next ? kind : `${kind} (no change of state)`,
      trigger: kind,
      edits: [{ op: 'archive', path: control.file.path }],
    } as const;
    return report(state, { ...runChange(id, next, change), abort: kind === 'cancel' });
  }
  const rest = atRest(id, state);
  const outcome = rest ?? (await advance({ id, state, file, controls }));
  const unused = rest
    ? controls.map(({ file: { path: at } }) =>
        problem('unusable_event', at, `The run is ${state.status}.`, 'Delete the file.'),
      )
    : [];
  if (file.committed || outcome.action?.kind === 'change') return report(state, outcome, [...problems, ...unused]);
  return report(
    state,
    runChange(id, undefined, { summary: 'accept its state', trigger: 'edit', edits: [{ op: 'keep', path }] }),
    problems,
  );
}
