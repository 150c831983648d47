import * as z from 'zod';
import type { Edit } from '../../core/action.js';
import { oneLine } from '../../core/escape.js';
import { eventOf } from '../../core/events.js';
import { languageOf } from '../../core/language.js';
import { isName, slug } from '../../core/names.js';
import { projectPaths } from '../../core/paths.js';
import { type Problem, problem } from '../../core/problem.js';
import { listFlag, type Request, readRequest } from '../../core/request.js';
import type { Decision } from '../../core/workflow.js';
import { type KickoffView, transition } from './project.js';
import { readRecord } from './record.js';
import { newState, type State } from './state.js';

const flags = {
  project: z.string().optional(),
  task: z.string().trim().refine(isName, 'expected an ID of letters, digits, dots and hyphens').optional(),
  language: z.enum(['en', 'ko']).optional(),
  providers: listFlag.optional(),
  idea: z.string().optional(),
};

interface Intake {
  readonly request: Request<z.output<z.ZodObject<typeof flags>>>;
  readonly name: string;
  /** Whether the project's name or its task ID is in use, and by which accepted state. */
  readonly taken?: { readonly name: string; readonly state?: State };
  readonly unknownProvider?: string;
}

/** A typed name as a project's name: as it is if it can be, else as a slug. */
export function projectName(typed: string): string {
  const name = typed.trim().normalize('NFC');
  return isName(name) ? name : slug(name);
}

/** The first line of a topic, without Markdown's heading marks. */
export function headline(topic: string): string {
  return oneLine(topic.trim().replace(/^#+ +/, '').split('\n', 1)[0] ?? '', 200);
}

export function nameTaken(name: string, path: string | null): Problem {
  return problem(
    'name_taken',
    path,
    `"${name}" already names a project or its task.`,
    'Choose another project name or task ID.',
  );
}

function decideIntake(
  { request: { file, topic, flags }, name, taken, unknownProvider }: Intake,
  now: Date,
  configured: 'auto' | 'en' | 'ko',
): Decision {
  const consumed: Edit = { op: 'archive', path: file.path };
  const title = headline(topic);
  const refuse = (message: string, remedy: string): Decision => ({
    problems: [problem('invalid_request', file.path, message, remedy)],
  });
  if (name === '')
    return refuse(
      'No project name can be made of it.',
      'Name the file, or its "project:" key, with letters or digits.',
    );
  if (unknownProvider)
    return refuse(`There is no trusted provider named "${unknownProvider}".`, 'Name one that the configuration lists.');
  if (taken?.name === name && taken.state?.topic === title) {
    return transition({ name }, undefined, {
      summary: 'drop a repeated request',
      trigger: 'request',
      edits: [consumed],
    });
  }
  if (taken) return { problems: [nameTaken(taken.name, file.path)] };
  const { task = name, language = languageOf(topic, configured), idea, providers } = flags;
  const state = newState({
    project: name,
    task_id: task,
    topic: title,
    language,
    created_at: now.toISOString(),
    idea,
    providers,
  });
  const whole: Edit[] = topic === title ? [] : [{ op: 'write', path: projectPaths.topic(name), text: `${topic}\n` }];
  return transition({ name }, state, {
    summary: 'open the project',
    phase: 0,
    trigger: 'request',
    edits: [consumed, ...whole],
  });
}

/** Turns a `.kickoff` request into a project. */
export async function takeIn(path: string, view: KickoffView): Promise<Decision> {
  const request = await readRequest(path, flags, view);
  if (!('topic' in request)) return request;
  const name = projectName(request.flags.project ?? eventOf(path)?.name ?? '');
  const record = name ? await readRecord(name, view) : undefined;
  const used = record ? name : [name, request.flags.task ?? name].find((one) => view.owners(one).length > 0);
  const unknownProvider = request.flags.providers?.find((provider) => !view.providers.includes(provider));
  const taken = used === undefined ? undefined : { name: used, state: record?.accepted };
  return decideIntake({ request, name, taken, unknownProvider }, view.now, view.settings.language);
}
