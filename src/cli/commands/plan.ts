import { isProblem } from '../../core/problem.js';
import { planRequest } from '../../engine/ideas.js';
import { print, tell } from '../output.js';
import { carryOut, inWorkspace } from '../session.js';

export const plan = inWorkspace<{ fromIdea: string; project?: string }>(
  async (workspace, { args: [description], options: { fromIdea, project }, signal }) => {
    const request = await planRequest(workspace, { idea: fromIdea, description, project });
    if (isProblem(request)) return request;
    const [id, name] = request.names;
    if (request.files.length === 0) tell(`${id} has its kickoff, ${name}. To plan it anew, cancel that one first.`);
    const result = await carryOut(workspace, request, { signal });
    if (!isProblem(result)) print(await request.progress());
    return result;
  },
);
