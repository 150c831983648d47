/** Keeps users' and models' text as text wherever it is put. */

/** Text that was pasted from a terminal or a web page, without their colour codes and no-break spaces. */
export function unpasted(text: string): string {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: a colour code begins with one.
  return text.replace(/\x1b\[[\d;]{1,20}m/g, '').replaceAll('\u00a0', ' ');
}

/** One line, without control characters or direction overrides, cut to a length. For logs, subjects and terminals. */
export function oneLine(text: string, length = Number.POSITIVE_INFINITY): string {
  const line = (/[^ -~]| {2}/.test(text) ? text.replace(/[\s\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu, ' ') : text).trim();
  return line.length <= length ? line : `${line.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** Many lines, without the control characters that a terminal would obey. */
export function printable(text: string): string {
  return text.replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, '');
}

/** Markdown for one line of a paragraph, heading or list item. It cannot open a block, a tag, a link or an image. */
export function inline(text: string): string {
  return oneLine(text)
    .replace(/\\(?=\p{P}|\p{S}|$)|<|\](?=[(:])/gu, '\\$&')
    .replace(/^(?:[#>|+=~_*-]|`(?=``))/, '\\$&')
    .replace(/^(\d+)([.)])(?= |$)/, '$1\\$2');
}

/** Markdown for a table's cell. */
export function cell(text: string): string {
  return inline(text).replace(/^\\\|/, '|').replaceAll('|', '\\|');
}

/** A code block that the text cannot close. Prompts carry evidence in it. */
export function fenced(text: string, info = 'text'): string {
  let longest = 2;
  for (const [run] of text.matchAll(/`{3,}/g)) longest = Math.max(longest, run.length);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${info}\n${printable(text).trimEnd()}\n${fence}`;
}

/** A block quote: the text keeps its lines, but its headings and lists are not the document's. */
export function quoted(text: string): string {
  return printable(text)
    .trim()
    .replace(/\\(?=[<\]\\])|<|\](?=[(:])/g, '\\$&')
    .replace(/^/gm, '> ');
}
