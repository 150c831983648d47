import { distance } from 'fastest-levenshtein';
import * as z from 'zod';
import { conform, parseYaml } from './data.js';
import { unpasted } from './escape.js';
import type { Event } from './events.js';
import { splitFrontMatter } from './front-matter.js';
import { LIMITS } from './limits.js';
import { isProblem, type Problem, problem } from './problem.js';
import { type File, settlesAt, type View } from './view.js';
import type { Decision } from './workflow.js';

/** A list as people type it: `[a, b]` or `a, b`. */
export const listFlag = z.preprocess(
  (value) => (typeof value === 'string' ? value.split(/[\s,]+/).filter(Boolean) : value),
  z.array(z.string()),
);

export interface Request<Flags> {
  readonly file: File;
  readonly topic: string;
  readonly flags: Flags;
}

/** Keys in any case. Those that an editor adds (title, tags) are dropped; a near miss stays, for the schema to refuse. */
function flagsIn(value: object, known: readonly string[]): Record<string, unknown> {
  const entries = Object.entries(value).flatMap(([typed, child]): [string, unknown][] => {
    const key = typed
      .toLowerCase()
      .replace(/[-_ ]/g, '')
      .replace(/^taskid$/, 'task');
    const exact = known.find((name) => name.toLowerCase() === key);
    if (exact) return child === '' ? [] : [[exact, child]];
    return key.length < 40 && known.some((name) => distance(name.toLowerCase(), key) <= (name.length > 5 ? 2 : 1))
      ? [[typed, child]]
      : [];
  });
  return Object.fromEntries(entries);
}

/**
 * Reads a request once it has stopped changing. Every flag arrives as text, so that `task: 198.10` keeps its zero.
 * Gives the decision to return if it cannot be used yet.
 */
export async function readRequest<Shape extends z.ZodRawShape>(
  path: string,
  shape: Shape,
  view: View<unknown>,
): Promise<Request<z.output<z.ZodObject<Shape>>> | Decision> {
  const file = await view.read(path, LIMITS.controlBytes);
  if (!file || isProblem(file)) return { problems: file ? [file] : [] };
  const wakeAt = settlesAt(file, view.now);
  if (wakeAt) return { wakeAt };
  const split = splitFrontMatter(file.text, path, 'failsafe');
  if (isProblem(split)) return { problems: [split] };
  const value = flagsIn(split.data?.value ?? {}, Object.keys(shape));
  const flags = conform({ ...split.data, value }, z.strictObject(shape), path, 'invalid_request');
  if (isProblem(flags)) return { problems: [flags] };
  const topic = unpasted(split.body).trim();
  if (topic === '')
    return { problems: [problem('empty_request', path, 'The request has no topic.', 'Write the topic in the file.')] };
  return { file, topic, flags: flags.value };
}

/**
 * The keys in the body of a marker or a control, which may be empty, prose, YAML, JSON or front matter.
 * Prose has none; a body counts as data, and must then parse, if it starts with a brace or sets one of the keys.
 */
export async function readBody<Shape extends z.ZodRawShape>(
  { path }: Event,
  shape: Shape,
  view: View<unknown>,
): Promise<{ file: File; fields: z.output<z.ZodObject<Shape>> } | Problem | undefined> {
  const file = await view.read(path, LIMITS.controlBytes);
  if (!file || isProblem(file)) return file;
  const known = Object.keys(shape);
  // Agents put data in a code fence. Its lines stay, empty, so that an error names the right one.
  const source = file.text.replace(/^```\w*$/gm, '');
  const text = source.trim();
  const isData =
    text.startsWith('{') ||
    (text !== '' && new RegExp(`^[ \\t]*["']?(${known.join('|')})["']?[ \\t]*:`, 'im').test(text));
  const split = isData && /^---\n[\s\S]*\n---/.test(text) ? splitFrontMatter(text, path, 'failsafe') : undefined;
  const data = isProblem(split)
    ? split
    : (split?.data ?? (isData ? parseYaml(source, path, 'failsafe') : { value: {} }));
  if (isProblem(data)) return data;
  const fields = conform(
    { ...data, value: flagsIn(Object(data.value), known) },
    z.object(shape),
    path,
    'invalid_event',
  );
  return isProblem(fields) ? fields : { file, fields: fields.value };
}
