import MarkdownIt from 'markdown-it';
import { printable } from '../core/escape.js';
import { splitFrontMatter } from '../core/front-matter.js';
import { isProblem } from '../core/problem.js';
import type { Citer, Reference } from './citer.js';

type Parser = InstanceType<typeof MarkdownIt>;
type Token = ReturnType<Parser['parse']>[number];

const EXTERNAL = /^(https?:\/\/|mailto:)/i;
const TASK = /^\[([ xX])\] /;
/** In a longer run of text, looking for each citation's place would cost more than it gives. */
const MOST_REFERENCES = 50;

/** Raw HTML stays text, comments included: whoever signs a document should see what a model will read in it. */
const parser = new MarkdownIt({ html: false, linkify: true }).disable('strip_references');
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
const { escapeHtml } = parser.utils;

function opening({ kind, href, title }: Reference): string {
  const target = href === undefined ? '' : ` href="${escapeHtml(href)}"`;
  return `<a class="cite ${kind}"${target} title="${escapeHtml(title)}">`;
}

function cited(text: string, references: readonly Reference[]): string {
  if (references.length === 0 || references.length > MOST_REFERENCES) return escapeHtml(text);
  const byText = new Map(references.map((reference) => [reference.text, reference]));
  const longestFirst = [...byText.keys()].sort((a, b) => b.length - a.length);
  const pattern = new RegExp(`(${longestFirst.map((one) => one.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|')})`);
  return text
    .split(pattern)
    .map((part) => {
      const reference = byText.get(part);
      return reference ? `${opening(reference)}${escapeHtml(part)}</a>` : escapeHtml(part);
    })
    .join('');
}

function linkTo(href: string, citer: Citer): string {
  if (EXTERNAL.test(href))
    return `<a href="${escapeHtml(href)}" title="${escapeHtml(href)}" target="_blank" rel="noopener noreferrer">`;
  const target = parser.normalizeLinkText(href);
  const [reference] = citer.referencesIn(`\`${target}\``);
  return reference ? opening(reference) : `<a title="${escapeHtml(target)}">`;
}

function replace(token: Token, html: string): void {
  Object.assign(token, { type: 'html_inline', content: html, children: null });
}

function decorate(children: readonly Token[], citer: Citer, startsItem: boolean): void {
  let inLink = false;
  for (const token of children) {
    const { type, content } = token;
    const title = escapeHtml(token.attrGet('title') ? `("${token.attrGet('title')}") ` : '');
    if (type === 'link_open' || type === 'link_close') inLink = type === 'link_open';
    if (type === 'link_open') replace(token, title + linkTo(String(token.attrGet('href')), citer));
    else if (type === 'image') {
      // An image would be a request that the reader never chose to make.
      const label = escapeHtml(`[image: ${content || token.attrGet('src')}]`);
      replace(token, title + (inLink ? label : `${linkTo(String(token.attrGet('src')), citer)}${label}</a>`));
    } else if (type === 'code_inline' && !inLink)
      replace(token, `<code>${cited(content, citer.referencesIn(`\`${content}\``))}</code>`);
    else if (type === 'text' && !inLink) {
      const task = startsItem && token === children[0] ? TASK.exec(content) : null;
      const rest = content.slice(task?.[0].length);
      const state = task?.[1] === ' ' ? 'open' : 'done';
      const box = task ? `<span class="task ${state}" role="img" aria-label="${state}"></span>` : '';
      replace(token, box + cited(rest, citer.referencesIn(rest)));
    }
  }
}

/** Text that Markdown reads and does not show. */
function margin(text: string): string {
  return text.trim() && `<pre class="front">${escapeHtml(text.trim())}</pre>`;
}

/** HTML in which nothing runs or loads. Blocks carry their line in the file, for citations to lead to. */
export function renderMarkdown(source: string, citer: Citer): string {
  const text = printable(source);
  const split = splitFrontMatter(text, citer.from);
  const body = isProblem(split) ? text : split.body;
  const head = text.slice(0, text.length - body.length);
  const skipped = head.split('\n').length;
  const tokens = parser.parse(body, {});
  const lines = body.split('\n');
  for (const [index, token] of tokens.entries()) {
    if (token.type === 'reference_definition') replace(token, margin(lines.slice(...(token.map ?? [])).join('\n')));
    if (token.type === 'fence' && /\S\s+\S/.test(token.info))
      replace(token, margin(token.info) + parser.renderer.render([token], parser.options, {}));
    if (token.map && token.nesting === 1) token.attrSet('data-line', String(token.map[0] + skipped));
    const alignment = /center|right/.exec(String(token.attrGet('style')))?.[0];
    if (token.type === 'th_open' || token.type === 'td_open') token.attrs = alignment ? [['class', alignment]] : null;
    if (token.children) decorate(token.children, citer, tokens[index - 2]?.type === 'list_item_open');
  }
  return margin(head.trim().replace(/^---|---$/g, '')) + parser.renderer.render(tokens, parser.options, {});
}
