import { createScanner, type ParseError, parse as parseLoosely, printParseErrorCode } from 'jsonc-parser';
import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument, type Scalar, visit } from 'yaml';
import * as z from 'zod';
import { unpasted } from './escape.js';
import { LIMITS } from './limits.js';
import { nearest } from './names.js';
import { isProblem, messageOf, type Problem, problem } from './problem.js';

/** A parsed file, and a way back from a value to its line. */
export interface Data {
  readonly value: unknown;
  lineOf?(keys: readonly PropertyKey[]): number | undefined;
}

function isTooDeep(value: unknown, depth = 0): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth >= LIMITS.nesting || Object.values(value).some((child) => isTooDeep(child, depth + 1));
}

function tooDeep(path: string): Problem {
  return problem('too_deep', path, `It nests more than ${LIMITS.nesting} levels, which is the limit.`, 'Flatten it.');
}

/** Counts open brackets without recursion, so that a hostile file is refused before a parser descends into it. */
function opensTooMany(text: string): boolean {
  const scanner = createScanner(text, true);
  let depth = 0;
  for (scanner.scan(); scanner.getTokenOffset() < text.length && depth <= LIMITS.nesting; scanner.scan()) {
    const first = text[scanner.getTokenOffset()];
    if (first === '{' || first === '[') depth++;
    if (first === '}' || first === ']') depth = Math.max(0, depth - 1);
  }
  return depth > LIMITS.nesting;
}

export function parseJson(text: string, path: string): Data | Problem {
  try {
    const value: unknown = JSON.parse(text);
    return isTooDeep(value) ? tooDeep(path) : { value };
  } catch {
    if (opensTooMany(text)) return tooDeep(path);
    const errors: ParseError[] = [];
    parseLoosely(text, errors, { disallowComments: true });
    const [first] = errors;
    const cause = first && printParseErrorCode(first.error).replace(/(?<=.)[A-Z]/g, ' $&');
    const where = cause ? `: ${cause.toLowerCase()} on line ${text.slice(0, first.offset).split('\n').length}` : '';
    return problem('invalid_json', path, `It is not valid JSON${where}.`, 'Correct the syntax and save it again.');
  }
}

function offsetOf(document: Document, keys: readonly PropertyKey[]): number | undefined {
  if (keys.length === 0) return undefined;
  const parent = keys.length === 1 ? document.contents : document.getIn(keys.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === String(keys.at(-1)))?.key
    : document.getIn(keys, true);
  return isNode(node) ? node.range?.[0] : offsetOf(document, keys.slice(0, -1));
}

/** The parser's own check compares each key with every other. */
function repeatedKey(document: Document): Scalar | undefined {
  let repeated: Scalar | undefined;
  visit(document, {
    Map(_, { items }) {
      const seen = new Set<unknown>();
      const keys = items.map(({ key }) => key).filter(isScalar);
      repeated ??= keys.find(({ value }) => seen.has(value) || !seen.add(value));
    },
  });
  return repeated;
}

/** With the `failsafe` schema every value is text, exactly as it was typed. */
export function parseYaml(text: string, path: string, schema: 'core' | 'failsafe' = 'core'): Data | Problem {
  if (opensTooMany(text)) return tooDeep(path);
  const lineCounter = new LineCounter();
  const invalid = (cause: string): Problem =>
    problem('invalid_yaml', path, `It is not valid YAML: ${cause}.`, 'Correct the syntax and save it again.');
  try {
    const document = parseDocument(unpasted(text), {
      schema,
      lineCounter,
      prettyErrors: false,
      logLevel: 'error',
      uniqueKeys: false,
    });
    const [error] = document.errors;
    if (error?.code === 'RESOURCE_EXHAUSTION') return tooDeep(path);
    if (error) return invalid(`${error.message} on line ${lineCounter.linePos(error.pos[0]).line}`);
    const twice = repeatedKey(document);
    if (twice) return invalid(`the key on line ${lineCounter.linePos(twice.range?.[0] ?? 0).line} is there twice`);
    const value: unknown = document.toJS();
    const lineOf = (keys: readonly PropertyKey[]): number | undefined => {
      const offset = offsetOf(document, keys);
      return offset === undefined ? undefined : lineCounter.linePos(offset).line;
    };
    return isTooDeep(value) ? tooDeep(path) : { value, lineOf };
  } catch (error) {
    return error instanceof RangeError ? tooDeep(path) : invalid(messageOf(error));
  }
}

function explain(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code !== 'unrecognized_keys' || !(issue.inst instanceof z.ZodObject)) return undefined;
  const known = Object.keys(issue.inst.shape);
  const meant = nearest(issue.keys[0] ?? '', known);
  return meant ? `unknown key; did you mean "${meant}"?` : `unknown key; the known ones are ${known.join(', ')}`;
}

/** Checks parsed data against a schema. The problem names the key, its line and, for a misspelt key, the right one. */
export function conform<T>(
  data: Data | Problem,
  schema: z.ZodType<T>,
  path: string,
  code: string,
): { value: T } | Problem {
  if (isProblem(data)) return data;
  const result = schema.safeParse(data.value, { error: explain });
  if (result.success) return { value: result.data };
  const causes = result.error.issues.slice(0, 3).map((issue) => {
    const keys = issue.code === 'unrecognized_keys' ? [...issue.path, issue.keys[0] ?? ''] : issue.path;
    const line = data.lineOf?.(keys);
    const place = [keys.join('.').slice(0, 200), line && `(line ${line})`].filter(Boolean).join(' ');
    return `${place ? `${place}: ` : ''}${issue.message.replace(/([^.?])$/, '$1.')}`;
  });
  return problem(code, path, causes.join(' '), 'Correct the value and save the file again.');
}

/** Files are read in NFC, so a line in another form, such as a path from macOS, is escaped to come back as it was. */
export function toJson(value: unknown): string {
  const text = `${JSON.stringify(value, null, 2)}\n`;
  if (text.normalize('NFC') === text) return text;
  const escaped = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return text.replace(/[^\n]+/g, (line) => (line.normalize('NFC') === line ? line : line.replace(/[^ -~]/g, escaped)));
}
