import type { CallToolResult, McpServer, ServerContext } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { oneLine } from '../core/escape.js';
import { describeProblem, isProblem, messageOf, type Problem, problem } from '../core/problem.js';
import { problemSchema } from '../core/problem-schema.js';
import type { Listener } from '../engine/activity.js';
import { Workspace } from '../engine/workspace.js';
import type { Errands } from './errands.js';

/** What a tool is called with. Work that it starts goes on after the call has returned or was cancelled. */
export interface Call {
  /** This call's own. */
  readonly workspace: Workspace;
  readonly errands: Errands;
  /** Reports progress for as long as the call lasts. */
  readonly onActivity: Listener;
  /** Aborted when the call must return: before a client would give up on it, or because it has. */
  readonly patience: AbortSignal;
}

export interface Result<Data> {
  readonly data: Data;
  /** Markdown that comes before the data, for clients that show only text. */
  readonly document?: string;
  /** Makes it an error, with the data that there is. */
  readonly problem?: Problem;
}

interface Definition<Input extends z.ZodObject, Output extends z.ZodObject> {
  readonly name: string;
  readonly description: string;
  readonly input: Input;
  readonly output: Output;
  /** `reads` changes nothing; `spends` may call models. */
  readonly effect: 'reads' | 'writes' | 'spends';
  run(input: z.output<Input>, call: Call): Promise<Result<object> | Problem>;
}

export type Tool = (server: McpServer, folder: string, errands: Errands) => void;

/** Clients give up on a call after 60 s unless they are told otherwise. */
const WAIT_SECONDS = 45;
const HEARTBEAT_MS = 10_000;

export const waitSeconds = z
  .number()
  .min(0)
  .max(3600)
  .optional()
  .describe(`How long to wait before returning, ${WAIT_SECONDS} by default. The work goes on either way.`);

function resultOf(result: Result<object> | Problem): CallToolResult {
  const { data, document, problem: cause }: Result<object> = isProblem(result) ? { data: {}, problem: result } : result;
  const structured = { ...data, ...(cause && { problem: problemSchema.parse(cause) }) };
  const rest = JSON.stringify(structured, (_, value: unknown) => (document && value === document ? undefined : value));
  const texts = [cause && describeProblem(cause), document, rest];
  return {
    content: texts.flatMap((text) => (text ? [{ type: 'text' as const, text }] : [])),
    structuredContent: structured,
    ...(cause && { isError: true }),
  };
}

function openProgress({ mcpReq }: ServerContext): { tell(message: string): void; close(): void } {
  let progressToken = mcpReq._meta?.progressToken;
  let progress = 0;
  const tell = (message: string): void => {
    if (progressToken === undefined || mcpReq.signal.aborted) return;
    const params = { progressToken, progress: ++progress, message: oneLine(message, 300) };
    mcpReq.notify({ method: 'notifications/progress', params }).catch(() => undefined);
  };
  const heartbeat = setInterval(tell, HEARTBEAT_MS, 'waiting for the models');
  return {
    tell,
    close(): void {
      progressToken = undefined;
      clearInterval(heartbeat);
    },
  };
}

export function defineTool<Input extends z.ZodObject, Output extends z.ZodObject>(
  definition: Definition<Input, Output>,
): Tool {
  const { name, description, input, output, effect, run } = definition;
  const settings = {
    description,
    inputSchema: input as z.ZodObject,
    // Some clients check an error's data against the schema too.
    outputSchema: output.partial().extend({ problem: problemSchema.optional() }).loose(),
    annotations: { readOnlyHint: effect === 'reads', destructiveHint: false, openWorldHint: effect === 'spends' },
  };
  return (server, folder, errands) =>
    server.registerTool(name, settings, async (given, context) => {
      const progress = openProgress(context);
      const seconds = typeof given.wait_seconds === 'number' ? given.wait_seconds : WAIT_SECONDS;
      const expiry = new AbortController();
      const timer = setTimeout(() => expiry.abort(), seconds * 1000);
      const patience = AbortSignal.any([context.mcpReq.signal, expiry.signal]);
      try {
        const workspace = await Workspace.open(folder);
        if (isProblem(workspace)) return resultOf(workspace);
        const onActivity: Listener = ({ message }) => progress.tell(message);
        return resultOf(await run(given as z.output<Input>, { workspace, errands, onActivity, patience }));
      } catch (error) {
        const remedy = 'Check disk space and permissions, then try again; otherwise report this as a bug.';
        return resultOf(problem('internal_error', null, oneLine(messageOf(error), 500), remedy));
      } finally {
        clearTimeout(timer);
        progress.close();
      }
    });
}
