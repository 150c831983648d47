import MarkdownIt from 'markdown-it';
import { unpasted } from './escape.js';

/** An item of a top-level list, a row of a table, or a paragraph outside both. */
export interface Block {
  readonly kind: 'item' | 'row' | 'paragraph';
  /** The source text without comments. An item includes what is nested in it; a row joins its cells with " | ". */
  readonly text: string;
  /** 1-based. */
  readonly line: number;
  /** The number that an ordered list shows for this item. */
  readonly number?: number;
  readonly cells?: readonly string[];
  /** The head of the row's table. */
  readonly columns?: readonly string[];
}

export interface Section {
  /** Empty for what comes before the first heading. */
  readonly title: string;
  /** 0 before the first heading. A line that is bold and nothing else counts as a heading of level 7. */
  readonly level: number;
  readonly line: number;
  /** What stands directly under the heading. Code blocks are left out. */
  readonly blocks: Block[];
  /** The section's prose, with its title but without code blocks, code spans and comments. */
  readonly prose: { text: string; line: number }[];
}

type Parser = InstanceType<typeof MarkdownIt>;
let parser: Parser | undefined;

/** Block structure only: inline parsing would be most of the cost, and nothing here needs it. */
function tokensOf(text: string): ReturnType<Parser['parse']> {
  parser ??= new MarkdownIt({ html: true }).disable(['inline', 'text_join', 'reference']);
  // The parser pads short rows to their table's width; without a bound, a few bytes make thousands of cells.
  return parser.parse(unpasted(text), { tableCellBudget: Math.min(100_000, 1000 + text.length / 4) });
}

function withoutComments(text: string): string {
  return text.replace(/<!--[\s\S]*?(?:-->|$)/g, '').trim();
}

/** A document as a flat list of sections, in order. */
export function outline(text: string): Section[] {
  let section: Section = { title: '', level: 0, line: 1, blocks: [], prose: [] };
  const sections = [section];
  const open = (title: string, level: number, line: number): void => {
    section = { title, level, line, blocks: [], prose: [] };
    sections.push(section);
  };
  let line = 1;
  let heading = 0;
  let number: number | undefined;
  let parts: string[] | undefined;
  let start = 1;
  let columns: string[] | undefined;
  for (const token of tokensOf(text)) {
    if (token.map) line = token.map[0] + 1;
    const { type, level } = token;
    if (type === 'heading_open' && level === 0) heading = Number(token.tag[1]);
    else if (type === 'ordered_list_open' && level === 0) number = Number(token.attrGet('start') ?? 1);
    else if (type === 'bullet_list_open' && level === 0) number = undefined;
    else if (type === 'table_open' && level === 0) columns = [];
    else if (type === 'table_close' && level === 0) columns = undefined;
    else if ((type === 'list_item_open' && level === 1) || (type === 'tr_open' && columns)) [parts, start] = [[], line];
    else if (type === 'list_item_close' && level === 1 && parts) {
      section.blocks.push({ kind: 'item', text: parts.join('\n'), line: start, number });
      if (number !== undefined) number++;
      parts = undefined;
    } else if (type === 'tr_close' && columns && parts) {
      if (columns.length === 0) columns = parts;
      else section.blocks.push({ kind: 'row', text: parts.join(' | '), line: start, cells: parts, columns });
      parts = undefined;
    } else if (type === 'inline' && token.content === '' && columns) parts?.push('');
    else if (type === 'inline' || type === 'html_block') {
      const outsideCode = token.content.replace(/(?<!`)(`{1,3})(?!`)[\s\S]{1,2000}?(?<!`)\1(?!`)/g, ' ');
      const content = outsideCode.includes('<!--') ? withoutComments(token.content) : token.content.trim();
      const bold = !parts && level === 1 && /^\*\*([^*\n]{1,80})\*\*:?$/.exec(content)?.[1];
      if (heading || bold) open(bold || content, heading || 7, line);
      else if (parts) parts.push(content);
      else if (content) section.blocks.push({ kind: 'paragraph', text: content, line });
      section.prose.push({ text: withoutComments(outsideCode), line });
      heading = 0;
    }
  }
  return sections;
}

/** A section with the ones nested under it. */
export function withSubsections(sections: readonly Section[], section: Section): Section[] {
  const start = sections.indexOf(section);
  let end = start + 1;
  while (end < sections.length && (sections[end] as Section).level > section.level) end++;
  return sections.slice(start, end);
}

/**
 * The blocks under the first heading that matches, subsections included; patterns are tried in order.
 * A document's own title ("Plan: scope of exports") is considered last.
 */
export function blocksUnder(sections: readonly Section[], ...patterns: RegExp[]): Block[] | undefined {
  const title = sections[1]?.level === 1 && sections.slice(2).every(({ level }) => level > 1) ? sections[1] : undefined;
  for (const pattern of patterns) {
    const found = sections.find((section) => section !== title && pattern.test(section.title));
    if (found) return withSubsections(sections, found).flatMap(({ blocks }) => blocks);
  }
  return title && patterns.some((pattern) => pattern.test(title.title)) && title.blocks.length > 0
    ? title.blocks
    : undefined;
}

/** A block's text without emphasis, code marks and escapes. */
export function plain(text: string): string {
  return text.replace(/\\([!-/:-@[-`{-~])|\*\*|__|`/g, '$1').trim();
}
