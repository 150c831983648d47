import { stringify } from 'yaml';
import * as z from 'zod';
import type { Change, Edit, Job, JobState } from '../../core/action.js';
import { eventPath } from '../../core/events.js';
import { dateOf, digest, slug } from '../../core/names.js';
import { baseName, projectPaths } from '../../core/paths.js';
import { isProblem, type Problem, problem } from '../../core/problem.js';
import { readBody } from '../../core/request.js';
import { awaitJob } from '../../core/run.js';
import { type File, settlesAt } from '../../core/view.js';
import type { Assignment, Delivery, Paper } from './assignment.js';
import { checkOutput, type Output, readOutput, type WorkPhase } from './outputs.js';
import { generated, isAuto, type KickoffView, markersOf, type Outcome, type Project, transition } from './project.js';
import { PHASE_NAMES, positionOf, type State, withPhase } from './state.js';
import { complete } from './transitions.js';

export interface PhaseInput {
  readonly assignment: Assignment;
  /** The blob IDs of the targets that the job may replace. Any other content there is the user's. */
  readonly replaces: Readonly<Record<string, string>>;
}

type Placing = { paper: Paper; wins: boolean };

export type Work = { readonly phase: WorkPhase } & (
  | { readonly found: 'nothing' }
  | {
      readonly found: 'marker';
      readonly marker?: File;
      readonly output?: Output;
      readonly problems: readonly Problem[];
      readonly blanks: string[];
    }
  | { readonly found: 'unsaved'; readonly files: readonly File[] }
  | { readonly found: 'job'; readonly job: Job<PhaseInput>; readonly status: JobState }
  | { readonly found: 'obstacle'; readonly problems: readonly Problem[] }
  | {
      readonly found: 'delivery';
      readonly status: JobState<PhaseInput, Delivery> & { state: 'done' };
      readonly location: string;
      readonly placings: readonly Placing[];
      readonly problems: readonly Problem[];
    }
);

const markerFields = { output: z.union([z.string(), z.array(z.string()).transform(([first]) => first)]).optional() };

function isBlank({ state }: Project, phase: WorkPhase, file: File): boolean {
  return state.phases[phase].templates?.[file.path] === digest(file.text);
}

async function observeMarker(project: Project, phase: WorkPhase, view: KickoffView): Promise<Work> {
  let first: Work | undefined;
  for (const event of markersOf(project, phase)) {
    const body = await readBody(event, markerFields, view);
    if (!body) continue;
    if (isProblem(body)) {
      first ??= { phase, found: 'marker', problems: [body], blanks: [] };
      continue;
    }
    const named = body.fields.output?.replace(/^(null|~)$/, '') || undefined;
    const output = await readOutput(project, phase, view, { path: event.path, output: named });
    const { problems } = await checkOutput(project, phase, output, view);
    const blanks: string[] = [];
    for (const path of Object.keys(project.state.phases[phase].templates ?? {}).filter(
      (one) => !output.paths.includes(one),
    )) {
      const file = await view.read(path);
      if (file && !isProblem(file) && isBlank(project, phase, file)) blanks.push(path);
    }
    const work: Work = { phase, found: 'marker', marker: body.file, output, problems, blanks };
    if (problems.length === 0) return work;
    first ??= work;
  }
  return first ?? { phase, found: 'nothing' };
}

function jobOf({ name, state }: Project, phase: WorkPhase): Omit<Job, 'input'> {
  const run = `${slug(name)}-phase${phase}-${digest(`${name} ${state.created_at} ${state.attempt}`, 8)}`;
  return {
    kind: 'job',
    run,
    try: state.phases[phase].try ?? 1,
    subject: name,
    label: PHASE_NAMES[phase],
    providers: state.providers,
  };
}

async function observeJob(project: Project, phase: WorkPhase, view: KickoffView): Promise<Work> {
  const { name, state } = project;
  const job = jobOf(project, phase);
  const status = view.job<PhaseInput, Delivery>(job);
  if (status.state === 'done') {
    const { papers } = status.output;
    const location = phase === 2 ? (papers[0] as Paper).path.replace(/\/[^/]*$/, '') : (papers[0] as Paper).path;
    const now = await readOutput(project, phase, view, { path: projectPaths.state(name), output: location });
    const placings = papers.map((paper): Placing => {
      const file = now.files.find(({ path }) => path === paper.path);
      if (!file)
        return { paper, wins: now.problems.some(({ code, path }) => code === 'missing_output' && path === paper.path) };
      return {
        paper,
        wins: file.text === paper.text || (file.committed && file.id === status.input.replaces[paper.path]),
      };
    });
    const files = placings.flatMap(({ paper, wins }) =>
      wins ? [paper as File] : now.files.filter(({ path }) => path === paper.path),
    );
    const unreadable = now.problems.filter(({ code }) => code !== 'missing_output');
    const { problems } = await checkOutput(project, phase, { ...now, files, problems: unreadable }, view);
    return { phase, found: 'delivery', status, location, placings, problems };
  }

  const output = await readOutput(project, phase, view);
  const earlier = [
    phase > 0 && (await readOutput(project, 0, view)),
    phase > 1 && (await readOutput(project, 1, view)),
  ];
  const problems = [
    ...output.problems.filter(({ code }) => code !== 'missing_output'),
    ...earlier.flatMap((one) => (one ? one.problems : [])),
  ];
  const isNew = status.state === 'idle' && !status.started;
  if (isNew && problems.length > 0) return { phase, found: 'obstacle', problems };
  const replaced = output.files.filter((file) => state.phases[phase].revise || isBlank(project, phase, file));
  const unsaved = replaced.filter(({ committed }) => !committed);
  if (isNew && unsaved.length > 0) return { phase, found: 'unsaved', files: unsaved };

  const textAt = async (path: string): Promise<string | undefined> => {
    const file = await view.read(path);
    return isProblem(file) ? undefined : file?.text;
  };
  const paper = ({ path, text }: File): Paper => ({ path, text });
  const [research, meeting] = earlier.map((one) => (one ? one.files.map(paper)[0] : undefined));
  const assignment: Assignment = {
    phase,
    project: name,
    taskId: state.task_id,
    topic: (await textAt(projectPaths.topic(name))) ?? state.topic,
    language: state.language,
    date: dateOf(project.now),
    targets: output.paths,
    research,
    meeting,
    current: output.files.filter((file) => !isBlank(project, phase, file)).map(paper),
    note: state.phases[phase].note ?? undefined,
    advice: await textAt(projectPaths.advice(name)),
  };
  const replaces = Object.fromEntries(replaced.map(({ path, id }) => [path, id]));
  return { phase, found: 'job', job: { ...job, input: { assignment, replaces } }, status };
}

/** A marker says that a person has done the phase, so it comes before any job, and no job starts while it waits. */
export async function observeWork(project: Project, view: KickoffView): Promise<Work> {
  const phase = positionOf(project.state) as WorkPhase;
  const marked = await observeMarker(project, phase, view);
  const runs = marked.found === 'nothing' && isAuto(project, phase) && project.state.phases[phase].status !== 'blocked';
  return runs ? observeJob(project, phase, view) : marked;
}

function finish(
  project: Project,
  phase: WorkPhase,
  location: string,
  change: Pick<Change, 'trigger' | 'edits' | 'actor' | 'spend'>,
  summary = '',
): Outcome {
  const title = `${project.name}: ${PHASE_NAMES[phase]} finished`;
  return transition(project, complete(project, project.state, phase, location), {
    summary: `finish ${PHASE_NAMES[phase]}`,
    phase,
    ...change,
    notices: [{ event: 'phase_finished', title, text: `${summary} See ${location}.`.trim() }],
  });
}

function block(project: Project, phase: WorkPhase, cause: Problem, change: Pick<Change, 'edits' | 'spend'>): Outcome {
  const { code, message, path, remedy } = cause;
  const state: State = withPhase(project.state, phase, {
    status: 'blocked',
    problem: { code, message: message.slice(0, 4000), path, remedy },
  });
  const notices = [
    { event: 'blocked', title: `${project.name}: ${PHASE_NAMES[phase]} is blocked`, text: `${message} ${remedy}` },
  ] as const;
  return transition(project, state, {
    summary: `block ${PHASE_NAMES[phase]} (${code})`,
    phase,
    trigger: 'job',
    ...change,
    notices,
  });
}

export function markerEdit({ state }: Project, phase: number, fields: object): Edit {
  return { op: 'write', path: eventPath(state.task_id, 'done', phase), text: stringify(fields, { lineWidth: 0 }) };
}

export function decideWork(project: Project, work: Work): Outcome {
  const { name, state } = project;
  const { phase } = work;
  const label = PHASE_NAMES[phase];
  const keep = ({ path }: { path: string }): Edit => ({ op: 'keep', path });
  switch (work.found) {
    case 'nothing': {
      const { status, problem: cause } = state.phases[phase];
      if (status !== 'blocked') {
        const waitingFor = `a person to write the ${label} (see ${projectPaths.brief(name)})`;
        return { activity: 'waiting', waitingFor, next: `kickoff done ${name} ${phase}` };
      }
      const unknown = problem(
        'blocked',
        projectPaths.state(name),
        'The phase is marked as blocked.',
        `Run "kickoff retry ${name}".`,
      );
      return {
        activity: 'blocked',
        waitingFor: `a person: the ${label} could not be made`,
        next: `kickoff retry ${name}`,
        problems: [cause ?? unknown],
      };
    }
    case 'obstacle':
      return { activity: 'waiting', waitingFor: `the files that the ${label} needs`, problems: work.problems };
    case 'marker': {
      const { marker, output, problems, blanks } = work;
      if (!marker || !output || problems.length > 0)
        return { activity: 'waiting', waitingFor: `the ${label} to pass its check`, problems };
      // A marker vouches for what was written before it; a later file may still be growing.
      const wakeAt = output.files
        .map((file) => file.modified > marker.modified && settlesAt(file, project.now))
        .find(Boolean);
      if (wakeAt) return { activity: 'running', waitingFor: `the ${label} to stop changing`, wakeAt };
      const edits = [keep(marker), ...output.files.map(keep), ...blanks.map((path): Edit => ({ op: 'remove', path }))];
      return { ...finish(project, phase, output.location, { trigger: 'marker', edits }), abort: true };
    }
    case 'unsaved':
      return transition(project, undefined, {
        summary: `save the ${label} before revising`,
        phase,
        trigger: 'edit',
        edits: work.files.map(keep),
      });
    case 'job': {
      const { job, status } = work;
      if (status.state === 'failed') return block(project, phase, status.problem, { edits: [], spend: status.spend });
      return awaitJob(job, status);
    }
    case 'delivery': {
      const { status, location, placings, problems } = work;
      const edits = placings.map(
        ({ paper, wins }): Edit =>
          generated(project, wins ? paper.path : projectPaths.proposal(name, baseName(paper.path)), paper.text),
      );
      if (problems[0]) return block(project, phase, problems[0], { edits, spend: status.spend });
      edits.push(
        ...placings.filter(({ wins }) => !wins).map(({ paper }) => keep(paper)),
        markerEdit(project, phase, { output: location }),
      );
      const change = { trigger: 'job', actor: status.output.providers.join(', '), spend: status.spend, edits };
      const { summary, debate } = status.output;
      edits.push(...(debate?.edits ?? []));
      const noted = { ...project, state: withPhase(state, phase, { run: debate?.run }) };
      return finish(noted, phase, location, change, summary);
    }
  }
}
