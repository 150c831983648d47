import type { Edit } from '../../core/action.js';
import { inline, oneLine } from '../../core/escape.js';
import { withFrontMatter } from '../../core/front-matter.js';
import { dateOf, digest } from '../../core/names.js';
import { projectPaths } from '../../core/paths.js';
import { isProblem } from '../../core/problem.js';
import { brief, factsOf, outputsOf } from './brief.js';
import { DOCUMENT_FILES } from './documents.js';
import { type MeetingRecord, TODO } from './meeting-record.js';
import { type Output, readMeetingRecord, readOutput, type WorkPhase } from './outputs.js';
import { isAuto, type KickoffView, markersOf, type Outcome, type Project, transition } from './project.js';
import { PHASE_NAMES, type PhaseNumber, positionOf, withPhase } from './state.js';

export interface Start {
  readonly phase: PhaseNumber;
  readonly output?: Output;
  /** The paths of the output at which nothing is. */
  readonly vacant: readonly string[];
  readonly meeting?: MeetingRecord;
  readonly advice?: string;
}

export async function observeStart(project: Project, view: KickoffView): Promise<Start> {
  const phase = positionOf(project.state) as PhaseNumber;
  if (phase === 3) return { phase, vacant: [] };
  const output = await readOutput(project, phase, view);
  // A marker that is already there says that someone has done the phase, perhaps in another file.
  const wantsTemplates = phase > 0 && !isAuto(project, phase) && markersOf(project, phase).length === 0;
  const vacant = wantsTemplates
    ? output.problems.flatMap(({ code, path }) => (code === 'missing_output' && path ? [path] : []))
    : [];
  const advice = await view.read(projectPaths.advice(project.name));
  return {
    phase,
    output,
    advice: isProblem(advice) ? undefined : advice?.text,
    vacant,
    meeting: phase === 2 && vacant.length > 0 ? await readMeetingRecord(project, view) : undefined,
  };
}

function template(project: Project, phase: WorkPhase, path: string, meeting: MeetingRecord | undefined): string {
  const { name, state, templates, now } = project;
  const [research] = outputsOf(state);
  // Hints are comments: they point at the agreements and decide nothing.
  const hint = (text: string): string => oneLine(text, 300).replace(/--+|[<>]/g, ' ');
  const data = {
    ...factsOf(project, state),
    date: dateOf(now),
    research: inline(research ?? ''),
    meeting: inline(meeting?.path ?? ''),
    agreements: meeting?.agreements.slice(0, 200).map(({ number, text }) => ({ number, text: hint(text) })),
    openItems: meeting?.openItems.slice(0, 200).map((item) => inline(item.replace(TODO, ''))),
  };
  if (phase === 1) return templates.render('kickoff/meeting', state.language, data);
  const kind = DOCUMENT_FILES.find((file) => path.endsWith(file))?.replace('.md', '');
  const header = { version: 1, project: name, task_id: state.task_id, type: kind, created: data.date };
  return withFrontMatter(header, templates.render(`kickoff/${kind}`, state.language, data));
}

/** Opens the next phase: its brief and, for people, templates where no file is yet. */
export function decideStart(project: Project, { phase, output, vacant, meeting, advice }: Start): Outcome {
  const written = vacant.map((path) => ({ path, text: template(project, phase as WorkPhase, path, meeting) }));
  const before = project.state.phases[phase];
  const state = withPhase(project.state, phase, {
    status: 'in_progress',
    output: before.output ?? null,
    started_at: before.started_at ?? project.now.toISOString(),
    templates:
      written.length > 0 ? Object.fromEntries(written.map(({ path, text }) => [path, digest(text)])) : before.templates,
  });
  return transition(project, state, {
    summary: `start ${PHASE_NAMES[phase]}`,
    phase,
    trigger: 'sequence',
    edits: [
      ...written.map((file): Edit => ({ op: 'write', ...file })),
      brief(project, state, output?.location, advice),
    ],
  });
}
