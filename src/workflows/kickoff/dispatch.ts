import type { Edit, Job, JobState } from '../../core/action.js';
import { inline, oneLine } from '../../core/escape.js';
import { withFrontMatter } from '../../core/front-matter.js';
import { digest, fold } from '../../core/names.js';
import { projectPaths } from '../../core/paths.js';
import { isProblem, type Problem, problem } from '../../core/problem.js';
import type { Gate } from '../../core/report.js';
import type { Execution, Tools } from '../../core/workflow.js';
import type { Ruling } from './approval.js';
import { brief, factsOf } from './brief.js';
import { type KickoffView, markersOf, type Outcome, type Project, transition } from './project.js';
import type { KickoffSettings } from './settings.js';
import { pointOf, type State, withPhase } from './state.js';
import { markerEdit } from './work.js';

type Dispatch = NonNullable<State['dispatch']>;

export interface DispatchInput {
  /** What `{name}` stands for in the command. */
  readonly values: Readonly<Record<'team' | 'taskFile' | 'project' | 'task' | 'key', string>>;
}

/** Whether an approval may be acted on. */
export interface Clearance {
  readonly key: string;
  readonly try: number;
  /** This try has happened before, though the state no longer says so: its commit was reverted or reset. */
  readonly spent: boolean;
  readonly obstacle?: Problem;
}

const HISTORY_DEPTH = 200;

function jobOf(name: string, { key, try: number }: Pick<Dispatch, 'key' | 'try'>): Omit<Job, 'input'> {
  return { kind: 'job', run: `dispatch-${digest(key, 32)}`, try: number, subject: name, label: 'dispatch' };
}

export async function observeClearance(
  { name, state, settings }: Project,
  gate: Gate,
  view: KickoffView,
): Promise<Clearance> {
  const key = digest(
    JSON.stringify([gate.repository, fold(name), gate.attempt, Object.values(gate.documents).sort()]),
    32,
  );
  const number = (state.dispatch?.try ?? 0) + 1;
  const path = projectPaths.task(name);
  const journaled = view.job(jobOf(name, { key, try: number }));
  const mentions = (text: string): boolean => text.includes(key) && new RegExp(`^try: ${number}\\s*$`, 'm').test(text);
  const spent =
    journaled.state !== 'idle' || journaled.started || (await view.history(path, HISTORY_DEPTH)).some(mentions);
  const { command } = settings.dispatch;
  return { key, try: number, spent, obstacle: command && view.distrust(command) };
}

/** Acts on an approval: the task file, and the command if there is one. Never twice for one try. */
export function release(
  project: Project,
  approved: State,
  { ruling, gate, team, clearance }: { ruling: Ruling; gate: Gate; team: string; clearance: Clearance },
): Outcome {
  const { name, settings } = project;
  const { key, try: number, spent, obstacle } = clearance;
  if (obstacle && !spent)
    return {
      activity: 'waiting',
      waitingFor: 'the dispatch command to be trusted',
      next: 'kickoff trust',
      problems: [obstacle],
    };
  const at = project.now.toISOString();
  const runs = settings.dispatch.command !== undefined;
  const dispatch: Dispatch = spent
    ? {
        status: 'unknown',
        team,
        key,
        try: number,
        at,
        detail: 'This approval was dispatched before, and that commit was undone.',
      }
    : { status: runs ? 'dispatching' : 'dispatched', team, key, try: number, at };
  const state = withPhase({ ...approved, dispatch }, 3, { status: 'completed', completed_at: at });
  const taskFile = projectPaths.task(name);
  const header = {
    version: 1,
    project: name,
    task_id: state.task_id,
    team,
    started_at: at,
    approved_by: ruling.by,
    verified: ruling.verified,
    key,
    try: number,
    documents: gate.documents,
  };
  const documents = Object.entries(gate.documents).map(([path, id]) => ({ path: inline(path), id }));
  const body = project.templates.render('kickoff/task', state.language, {
    ...factsOf(project, state),
    team: inline(team),
    by: inline(ruling.by),
    at,
    documents,
  });
  const [marker] = markersOf(project, 3);
  const edits: Edit[] = [
    { op: 'keep', path: ruling.path },
    marker ? { op: 'keep', path: marker.path } : markerEdit(project, 3, { approval: ruling.path }),
    brief(project, state),
  ];
  const change = { phase: 3, trigger: 'approval', actor: ruling.by };
  if (spent) return transition(project, state, { summary: 'refuse to dispatch a second time', ...change, edits });
  const input: DispatchInput = { values: { team, taskFile, project: name, task: state.task_id, key } };
  return transition(project, state, {
    summary: `${number > 1 ? 'retry the' : 'approve and'} dispatch to ${team}`,
    ...change,
    edits: [...edits, { op: 'write', path: taskFile, text: withFrontMatter(header, body) }],
    effect: runs ? { ...jobOf(name, dispatch), input } : undefined,
    notices: [
      {
        event: 'phase_finished',
        title: `${name}: approved by ${ruling.by}`,
        text: `It goes to ${team}. See ${taskFile}.`,
      },
    ],
  });
}

export function performDispatch(
  { values }: DispatchInput,
  { settings, execute }: Tools<KickoffSettings>,
): Promise<Execution> {
  const { command = [], timeout } = settings.dispatch;
  const filled = command.map((argument) =>
    argument.replace(/\{(team|taskFile|project|task|key)\}/g, (_, name: keyof typeof values) => values[name]),
  );
  const env = {
    KICKOFF_IDEMPOTENCY_KEY: values.key,
    KICKOFF_PROJECT: values.project,
    KICKOFF_TASK_ID: values.task,
    KICKOFF_TEAM: values.team,
    KICKOFF_TASK_FILE: values.taskFile,
  };
  return execute(filled, env, timeout);
}

export interface Aftermath {
  readonly dispatch: Dispatch;
  readonly job?: JobState<DispatchInput, Execution>;
  /** The approved plan, if it has been changed since. */
  readonly rewritten?: string;
}

export async function observeDispatch({ name, state }: Project, view: KickoffView): Promise<Aftermath> {
  const dispatch = state.dispatch as Dispatch;
  if (dispatch.status === 'dispatching') return { dispatch, job: view.job(jobOf(name, dispatch)) };
  const [path, id] = Object.entries(pointOf(state, 3).documents ?? {})[0] ?? [];
  const plan = path === undefined ? undefined : await view.read(path);
  return { dispatch, rewritten: plan && !isProblem(plan) && plan.id !== id ? path : undefined };
}

function outcomeOf(job: JobState<DispatchInput, Execution>): Pick<Dispatch, 'status' | 'detail'> {
  if (job.state !== 'done')
    return { status: 'unknown', detail: 'kickoffd stopped before it learnt how the command ended.' };
  const { exitCode, started, output } = job.output;
  const said = oneLine(output.slice(-400));
  if (exitCode === 0) return { status: 'dispatched', detail: said || undefined };
  if (!started) return { status: 'failed', detail: `The command could not be started: ${said}` };
  if (exitCode === null) return { status: 'unknown', detail: 'The command was stopped before it ended.' };
  return { status: 'failed', detail: `The command exited with status ${exitCode}${said ? `: ${said}` : '.'}` };
}

export function decideDispatch(project: Project, { dispatch, job, rewritten }: Aftermath): Outcome {
  const { name, state } = project;
  if (job?.state === 'running') return { activity: 'running', waitingFor: 'the dispatch command' };
  if (job) {
    const outcome = outcomeOf(job);
    const summary =
      { dispatched: 'record the dispatch', failed: 'record that the dispatch failed' }[outcome.status as string] ??
      'record the dispatch as unknown';
    const notices =
      outcome.status === 'dispatched'
        ? []
        : [{ event: 'blocked', title: `${name}: dispatch ${outcome.status}`, text: outcome.detail ?? '' } as const];
    return transition(
      project,
      { ...state, dispatch: { ...dispatch, ...outcome } },
      { summary, phase: 3, trigger: 'job', notices },
    );
  }
  const [marker] = markersOf(project, 4);
  if (marker) {
    return transition(
      project,
      { ...state, status: 'closed' },
      { summary: 'close', phase: 4, trigger: 'marker', edits: [{ op: 'keep', path: marker.path }] },
    );
  }
  if (dispatch.status === 'dispatched') {
    const changed = (path: string): Problem =>
      problem(
        'changed_after_approval',
        path,
        'It changed after it was approved; the approval covers only the earlier version.',
        `Work from the version named in ${projectPaths.task(name)}, or start a new kickoff.`,
      );
    return {
      activity: 'dispatched',
      waitingFor: `${dispatch.team} to finish`,
      next: `kickoff done ${name} 4`,
      problems: rewritten ? [changed(rewritten)] : [],
    };
  }
  const remedy = `If ${dispatch.team} has the task, set dispatch.status to "dispatched" in this file; if not, run "kickoff retry ${name}".`;
  return {
    activity: 'blocked',
    waitingFor: `a person to settle the dispatch (${dispatch.status})`,
    next: `kickoff retry ${name}`,
    problems: [
      problem(
        `dispatch_${dispatch.status}`,
        projectPaths.state(name),
        dispatch.detail ?? 'The dispatch has no outcome.',
        remedy,
      ),
    ],
  };
}
