import matter from 'gray-matter';
import { stringify } from 'yaml';
import { type Data, parseYaml } from './data.js';
import { LIMITS } from './limits.js';
import { isProblem, type Problem, problem } from './problem.js';

export interface Split {
  /** Absent when the text has no front matter. */
  readonly data?: Data;
  readonly body: string;
}

/** gray-matter only finds the block. Its own engines never see it: one of them runs the block as JavaScript. */
const SPLIT_ONLY = { engines: { yaml: (): object => ({}) } };

export function splitFrontMatter(text: string, path: string, schema?: 'failsafe'): Split | Problem {
  const start = text.trimStart();
  const language = /^---(?!-)(.*)/.exec(start)?.[1]?.trim();
  if (language === undefined) return { body: text };
  const invalid = (message: string, remedy: string): Problem => problem('invalid_front_matter', path, message, remedy);
  if (language !== '') {
    return invalid('Its front matter is not plain YAML.', 'Open the front matter with a line that holds only ---.');
  }
  const end = start.indexOf('\n---');
  if (end < 0) return invalid('Its front matter is never closed.', 'End it with a line that holds only ---.');
  if (end > LIMITS.controlBytes)
    return invalid('Its front matter is larger than 1 MiB, which is the limit.', 'Shorten it.');
  // gray-matter's search for comments takes quadratic time in a run of blank lines.
  const head = start.slice(0, end).replace(/\s{200,}/g, (blank) => blank.slice(Math.max(0, blank.lastIndexOf('\n'))));
  const { matter: block, content } = matter(head + start.slice(end), SPLIT_ONLY);
  const skippedLines = text.slice(0, text.length - start.length).replace(/[^\n]/g, '');
  const data = parseYaml(skippedLines + block, path, schema);
  if (isProblem(data)) return invalid(data.message.replace(/^It /, 'Its front matter '), data.remedy);
  const value = data.value || {};
  if (typeof value !== 'object' || Array.isArray(value)) {
    return invalid(
      'Its front matter is not a list of keys.',
      'Write one "key: value" a line between the two --- lines.',
    );
  }
  return { data: { ...data, value }, body: content };
}

export function withFrontMatter(data: Record<string, unknown>, body: string): string {
  return `---\n${stringify(data, { lineWidth: 0 })}---\n\n${body}`;
}
