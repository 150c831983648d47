import * as z from 'zod';
import type { Edit } from '../../core/action.js';
import { type Event, eventPath } from '../../core/events.js';
import { ARCHIVE, baseName } from '../../core/paths.js';
import { isProblem } from '../../core/problem.js';
import { readBody } from '../../core/request.js';
import type { Decision } from '../../core/workflow.js';
import type { IdeaView } from './settings.js';
import { brainstormId } from './shelf.js';

const fields = { description: z.string().optional(), project: z.string().optional() };

/**
 * A `BS-007.done` stays where it is, and starts one kickoff ever: the request that it led to, waiting or archived,
 * says that it has, even after that project is cancelled or deleted.
 */
export async function accept(marker: Event, view: IdeaView): Promise<Decision> {
  const body = await readBody(marker, fields, view);
  if (!body || isProblem(body)) return { problems: body ? [body] : [] };
  const id = brainstormId(marker.name) ?? marker.name;
  const change = (summary: string, ...edits: Edit[]): Decision => ({
    action: {
      kind: 'change',
      subject: id,
      summary,
      trigger: 'marker',
      edits: [{ op: 'keep', path: marker.path }, ...edits],
    },
  });
  const repeated = body.file.committed ? {} : change('keep the marker of a brainstorm that has its kickoff');
  const request = eventPath(id, 'kickoff');
  if (view.exists(request) || view.exists(`${ARCHIVE}/${baseName(request)}`)) return repeated;
  const { handOff } = await import('./hand-off.js');
  const result = await handOff({ idea: marker.name, ...body.fields }, marker.path, view);
  if (isProblem(result)) return { problems: [result] };
  return result.request && !result.wasPlanned
    ? change('hand the brainstorm to a kickoff', { op: 'write', ...result.request })
    : repeated;
}
