import type { Edit } from '../../core/action.js';
import { inline, quoted } from '../../core/escape.js';
import { eventPath } from '../../core/events.js';
import { projectPaths } from '../../core/paths.js';
import { DOCUMENT_FILES } from './documents.js';
import { defaultLocation, type WorkPhase } from './outputs.js';
import { generated, isAuto, type Project } from './project.js';
import { PHASES, positionOf, type State } from './state.js';

/** The files of the phases that are completed. */
export function outputsOf({ phases }: State): string[] {
  return PHASES.flatMap((phase) => {
    const [location] = [phases[phase].output ?? []].flat();
    if (phases[phase].status !== 'completed' || !location) return [];
    return phase === 2 ? DOCUMENT_FILES.map((file) => `${location.replace(/\/[^/]*\.md$/i, '')}/${file}`) : [location];
  });
}

/** What every template of a project may use. */
export function factsOf({ name }: Project, state: State): object {
  return { project: name, task: state.task_id, topic: inline(state.topic), attempt: state.attempt };
}

/** `brief.md`: everything that a person or an agent needs to take up the current phase in a fresh context. */
export function brief(project: Project, state: State, location?: string, advice?: string): Edit {
  const phase = positionOf(state);
  const work = phase <= 2 ? (phase as WorkPhase) : undefined;
  const note = phase === 4 ? undefined : state.phases[phase].note;
  const text = project.templates.render('kickoff/brief', state.language, {
    ...factsOf(project, state),
    phase,
    [`phase${phase}`]: true,
    inputs: [...(state.idea ? [projectPaths.topic(project.name)] : []), ...outputsOf(state)].map(inline),
    state: projectPaths.state(project.name),
    advice: advice && quoted(advice.slice(0, 20_000)),
    advicePath: projectPaths.advice(project.name),
    note: note && quoted(note),
    auto: work !== undefined && isAuto(project, work),
    work: work !== undefined,
    target: work !== undefined && inline(location ?? defaultLocation({ ...project, state }, work)),
    marker: eventPath(state.task_id, 'done', phase),
  });
  return generated(project, projectPaths.brief(project.name), text);
}
