import { inline } from '../../core/escape.js';
import { eventPath } from '../../core/events.js';
import { withFrontMatter } from '../../core/front-matter.js';
import { languageOf } from '../../core/language.js';
import { fold, isName, slug } from '../../core/names.js';
import { isProblem, type Problem, problem } from '../../core/problem.js';
import { wordsOf } from '../../debate/words.js';
import { progressOf } from './progress.js';
import { readIdea } from './read-state.js';
import { readBrainstorm } from './reading.js';
import { allRedacted, CELL_LENGTH, gist, homeOf } from './redaction.js';
import type { IdeaView } from './settings.js';
import { locate } from './shelf.js';

export interface PlanOrder {
  /** A brainstorm's ID, or the path of its file. */
  readonly idea: string;
  /** Becomes the kickoff's topic, in place of the brainstorm's title. */
  readonly description?: string;
  readonly project?: string;
}

export interface HandOff {
  readonly id: string;
  readonly project: string;
  /** The task ID that the idea's request gave, if it gave one. */
  readonly ownTask: string | undefined;
  readonly wasPlanned: boolean;
  /** The `.kickoff` request. There is none if the brainstorm has a kickoff already. */
  readonly request?: { readonly path: string; readonly text: string };
}

function asName(typed: string): string {
  return isName(typed.trim()) ? typed.trim().normalize('NFC') : slug(typed);
}

/** Makes the request for a kickoff of a BS file, without a model. `source` is the file that ordered it. */
export async function handOff(order: PlanOrder, source: string | null, view: IdeaView): Promise<HandOff | Problem> {
  const found = locate(order.idea, source, view);
  if (isProblem(found)) return found;
  const { id, path } = found;
  const file = await view.read(path);
  if (isProblem(file)) return file;
  const reading = allRedacted(readBrainstorm(file?.text ?? ''), homeOf(view));
  const written = reading.run === undefined ? undefined : await readIdea(reading.run, view);
  const run = written?.brainstorm === id ? written : undefined;
  const { project: planned, wasPlanned, freeTask: task } = await progressOf(id, run?.task, view);
  if (planned !== undefined) return { id, project: planned, ownTask: run?.task, wasPlanned };

  const { idea, outcome, direction } = reading.lists;
  const title = reading.title || idea[0] || outcome[0] || direction[0];
  if (!title) return problem('empty_idea', path, 'It describes no idea.', 'Give it a title, and say what the idea is.');
  const isFree = (name: string): boolean => name !== '' && view.owners(name).length === 0;
  const named = order.project === undefined ? undefined : asName(order.project);
  if (named !== undefined && !isFree(named)) {
    const message = named ? `"${named}" already names a project or its task.` : 'That makes no project name.';
    return problem(named ? 'name_taken' : 'invalid_request', source, message, 'Choose another project name.');
  }
  const project =
    named ?? [asName(run?.project ?? '')].find(isFree) ?? asName(`${fold(task)}-${slug(title, 32)}`.replace(/-$/, ''));
  const language = run?.language ?? languageOf([title, ...idea, ...direction].join('\n'), view.settings.language);
  const ifWrong = wordsOf(view.templates, 'idea/words', language)('if_wrong');
  const description = gist(order.description ?? '', CELL_LENGTH);
  const text = view.templates.render('idea/hand-off', language, {
    // The first line is the project's topic, which is shown both as it is and as Markdown.
    topic: (description || title).replace(/<|\](?=[(:])/g, '$& '),
    title: inline(title),
    id,
    path: inline(path),
    ledger: reading.hasLedger,
    ...Object.fromEntries(Object.entries(reading.lists).map(([name, list]) => [name, list.map(inline)])),
    assumed: reading.assumed.map(({ text, consequence }) =>
      inline(consequence ? `${text} (${ifWrong}: ${consequence})` : text),
    ),
    risky:
      reading.assumed.length + reading.lists.risks.length > 0 || /^(assumed|answered)$/.test(reading.wireframe ?? ''),
    wireframe: { [reading.wireframe ?? 'absent']: true, remark: inline(reading.remark ?? '') },
  });
  const providers = run?.providers?.filter((name) => view.providers.includes(name));
  const flags = { project, task, idea: id, language, providers: providers?.length ? providers : undefined };
  return {
    id,
    project,
    ownTask: run?.task,
    wasPlanned,
    request: { path: eventPath(id, 'kickoff'), text: withFrontMatter(flags, text) },
  };
}
