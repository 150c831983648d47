import type { z } from 'zod';
import { conform, parseJson } from '../core/data.js';
import { fenced, oneLine } from '../core/escape.js';
import type { Language } from '../core/language.js';
import { isProblem } from '../core/problem.js';
import type { Failure, Reply, Speaker, Turn } from '../core/speaker.js';
import type { Templates } from '../core/templates.js';
import { jsonSchemaOf, sketch } from './shape.js';
import { type Material, shorten } from './shorten.js';

export interface StructuredTurn<Value> extends Omit<Turn, 'system' | 'prompt' | 'schema' | 'repair'> {
  readonly speaker: Speaker;
  readonly templates: Templates;
  readonly language: Language;
  /** Fenced as untrusted, ahead of the task. */
  readonly materials: readonly Material[];
  /** The rendered instructions. Never shortened. */
  readonly task: string;
  readonly schema: z.ZodType<Value>;
  /** What else is wrong with an answer that fits the schema. It shares the one repair. */
  check?(value: Value): string | undefined;
}

export interface Call {
  readonly reply: Reply;
  /** How many bytes of the materials did not fit into the prompt. */
  readonly omittedBytes: number;
}

/** The calls are the first try and the repair, if there was one; none if the prompt could not be made to fit. */
export type Answered<Value> = { readonly calls: readonly Call[] } & (
  | { readonly ok: true; readonly value: Value }
  | { readonly ok: false; readonly failure: Failure }
);

const BROKEN_OFF = 'It broke off before its end, and must be shorter.';

type Hint = Omit<StructuredTurn<unknown>, 'materials' | 'task' | 'check'>;

function turnOf(request: Hint): Omit<Turn, 'prompt'> {
  const { role, seat, research, timeoutSeconds, signal, templates, language } = request;
  const system = templates.render('debate/system', language, { research }).trim();
  return { role, seat, research, timeoutSeconds, signal, system, schema: jsonSchemaOf(request.schema) };
}

/** Tells the provider that this turn will follow. */
export function prepareStructured(request: Hint): void {
  request.speaker.prepare?.(turnOf(request));
}

/** The whole answer, or its only fenced block. Braces are never searched for: they could be a part of the answer. */
function jsonIn(answer: string): string {
  const start = answer.trim();
  const thought = start.startsWith('<think>') ? start.indexOf('</think>') : -1;
  const text = thought < 0 ? start : start.slice(thought + '</think>'.length).trim();
  if (text.startsWith('{')) return text;
  const parts = text.split(/^[ \t]{0,8}`{3,8}(?:json)?|`{3,8}[ \t\r]{0,8}$/im);
  return parts.length === 3 ? (parts[1] as string) : text;
}

function read<Value>(answer: string, request: StructuredTurn<Value>): { value: Value } | { fault: string } {
  const json = jsonIn(answer);
  const parsed = parseJson(json, '');
  if (isProblem(parsed) && json.startsWith('{') && !json.includes('}', json.lastIndexOf('"')))
    return { fault: BROKEN_OFF };
  const result = conform(parsed, request.schema, '', 'invalid_answer');
  const fault = isProblem(result) ? result.message : request.check?.(result.value);
  return isProblem(result) || fault ? { fault: oneLine(fault ?? '', 600) } : result;
}

function fit<Value>(
  request: StructuredTurn<Value>,
  turn: Omit<Turn, 'prompt'>,
  rejected?: { fault: string; answer: string },
): { prompt: string; omittedBytes: number } | undefined {
  const { templates, language, task, speaker } = request;
  const limit = speaker.promptBytes - Buffer.byteLength(turn.system + JSON.stringify(turn.schema));
  const materials: Material[] = [...request.materials];
  if (rejected) materials.push({ label: '', text: rejected.answer.slice(0, 20_000), weight: 0.25 });
  // A small model has no room for the shape twice, and runs behind providers that show it the schema themselves.
  const outline = sketch(turn.schema ?? {});
  const shape = Buffer.byteLength(outline) * 10 <= limit && outline;
  let room = materials.reduce((sum, { text }) => sum + Buffer.byteLength(text), 0);
  for (let step = 1; ; step *= 2) {
    const kept = shorten(materials, room);
    const blocks = kept.map(({ label, text, omitted }) => ({ label: oneLine(label), block: fenced(text), omitted }));
    const repair = rejected && { ...blocks.pop(), fault: rejected.fault };
    const prompt = templates.render('debate/prompt', language, { materials: blocks, task: task.trim(), shape, repair });
    const excess = Buffer.byteLength(prompt) - limit;
    if (excess <= 0) return { prompt, omittedBytes: blocks.reduce((sum, { omitted }) => sum + omitted, 0) };
    if (room === 0) return undefined;
    room = Math.max(0, Math.min(limit, room - excess - step));
  }
}

/** Asks for JSON, validates it, and asks once more if it is unusable. Rejects only with `Interrupted`. */
export async function askStructured<Value>(request: StructuredTurn<Value>): Promise<Answered<Value>> {
  const { speaker } = request;
  const turn = turnOf(request);
  const calls: Call[] = [];
  const failed = (code: string, message: string, remedy: string): Answered<Value> => ({
    ok: false,
    calls,
    failure: { class: 'execution_error', code, path: null, message, remedy },
  });
  let rejected: { fault: string; answer: string } | undefined;
  while (calls.length < 2) {
    const fitted = fit(request, turn, rejected);
    if (!fitted) break;
    const reply = await speaker.ask({ ...turn, prompt: fitted.prompt, ...(rejected && { repair: true }) });
    calls.push({ reply, omittedBytes: fitted.omittedBytes });
    if (!reply.ok) return { ok: false, calls, failure: reply.failure };
    const result = read(reply.text, request);
    if ('value' in result) return { ok: true, calls, value: result.value };
    rejected = { fault: result.fault, answer: reply.text };
  }
  return rejected
    ? failed(
        'invalid_answer',
        `${speaker.name} gave no usable answer${calls.length > 1 ? ', also when asked again' : ''}: ${rejected.fault}`,
        rejected.fault === BROKEN_OFF
          ? `Raise providers.${speaker.name}.maxTokens, or give the model a larger context.`
          : 'Try again, or use a model that can follow a JSON Schema.',
      )
    : failed(
        'prompt_too_long',
        `${speaker.name} takes ${speaker.promptBytes} bytes, which is too little even for the shortened prompt.`,
        'Use a model with a larger context.',
      );
}
