import { once } from 'node:events';
import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { stream } from 'hono/streaming';
import type { z } from 'zod';
import { conform, parseJson } from '../core/data.js';
import { LIMITS } from '../core/limits.js';
import { folderOf, runPaths } from '../core/paths.js';
import { isProblem, type Problem, problem } from '../core/problem.js';
import { readLog } from '../engine/history.js';
import { findReport, nameOf } from '../engine/reports.js';
import type { Workspace } from '../engine/workspace.js';
import { readDebate } from './debate.js';
import type { Desk } from './desk.js';
import { Library } from './library.js';
import type { Monitor } from './monitor.js';
import { ballotSchema, commandSchema, type Detail, decisionSchema } from './protocol.js';

const MOST_TRANSITIONS = 500;
const STATUSES: Record<string, 400 | 403 | 404 | 413> = {
  usage: 400,
  not_served: 403,
  path_outside_repository: 403,
  symbolic_link: 403,
  not_found: 404,
  unknown_project: 404,
  too_large: 413,
};

function answer(context: Context, result: object): Response {
  if (isProblem(result)) return context.json({ problem: result }, STATUSES[result.code] ?? 409);
  return context.json(result);
}

async function bodyOf<T>(context: Context, schema: z.ZodType<T>): Promise<{ value: T } | Problem> {
  const body = conform(parseJson(await context.req.text(), ''), schema, '', 'usage');
  return isProblem(body) ? problem('usage', null, body.message, 'Correct it and send it again.') : body;
}

/** Everything under `/api`. A GET changes nothing. */
export function apiOf(workspace: Workspace, monitor: Monitor, desk: Desk): Hono {
  const library = (): Library => new Library(workspace.repository);
  const tooLarge = problem('too_large', null, 'The request is larger than 1 MiB, which is the limit.', 'Shorten it.');
  const api = new Hono();
  api.use(bodyLimit({ maxSize: LIMITS.controlBytes, onError: (context) => answer(context, tooLarge) }));

  api.get('/live', async (context) => {
    // A failure to read is answered as one, before the stream begins.
    await monitor.lastStatus();
    context.header('Content-Type', 'application/x-ndjson');
    return stream(context, async (lines) => {
      const leaving = new AbortController();
      const left = once(leaving.signal, 'abort');
      lines.onAbort(() => leaving.abort());
      await monitor
        .follow((update) => void lines.writeln(JSON.stringify(update)), leaving.signal)
        .catch(() => leaving.abort());
      await left;
    });
  });

  api.get('/detail', async (context) => {
    const report = findReport(await monitor.lastStatus(), context.req.query('name') ?? '');
    if (isProblem(report)) return answer(context, report);
    const timeline = await readLog(workspace, { project: nameOf(report), limit: MOST_TRANSITIONS });
    return answer(context, { ...library().shelfOf(report), timeline } satisfies Detail);
  });

  api.get('/file', async (context) => {
    const { path = '', name = '' } = context.req.query();
    const shelf = library();
    const file = shelf.read(path);
    if (isProblem(file)) return answer(context, file);
    monitor.watch([folderOf(file.path)]);
    const status = await monitor.lastStatus();
    const owner =
      status.projects.find(({ outputs }) => outputs.includes(file.path)) ??
      status.projects.find(({ project }) => project === name);
    return answer(context, shelf.render(file.path, file.text, owner));
  });

  api.get('/debate', (context) => {
    const file = library().read(runPaths.receipt(context.req.query('run') ?? ''));
    return answer(context, isProblem(file) ? file : readDebate(file));
  });

  api.post('/command', async (context) => {
    const body = await bodyOf(context, commandSchema);
    return answer(context, isProblem(body) ? body : await desk.command(body.value, await monitor.status()));
  });

  // A POST, because an edit that is still pending is committed first.
  api.post('/ballot', async (context) => {
    const body = await bodyOf(context, ballotSchema);
    return answer(context, isProblem(body) ? body : await desk.ballot(body.value.name, body.value.shown));
  });

  api.post('/decision', async (context) => {
    const body = await bodyOf(context, decisionSchema);
    const result = isProblem(body) ? body : await desk.decide(body.value);
    return 'problem' in result ? context.json(result, 409) : answer(context, result);
  });
  return api;
}
