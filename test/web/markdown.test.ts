import fc from 'fast-check';
import { JSDOM } from 'jsdom';
import { expect, test } from 'vitest';
import { Citer } from '../../src/web/citer.js';
import { renderMarkdown } from '../../src/web/markdown.js';

const MEETING = { path: 'memory/meetings/m.md', text: '# Meeting\n\n## Decisions\n\n1. Titles first.\n2. Nightly.\n' };
const FILES = [MEETING.path, 'memory/research/결제.md', 'src/server.js'];
const citer = new Citer('memory/plans/p/plan.md', MEETING, {
  exists: (path) => FILES.includes(path),
  isShown: (path) => FILES.includes(path) && path.startsWith('memory/'),
});

const rendered = (markdown: string) => JSDOM.fragment(renderMarkdown(markdown, citer));

test.each([
  ['(meeting #2)', 'cite link', '#/file?path=memory/meetings/m.md&line=6'],
  ['미팅 합의 #1', 'cite link', '#/file?path=memory/meetings/m.md&line=5'],
  ['`memory/research/결제.md:12`', 'cite link', '#/file?path=memory/research/결제.md&line=12'],
  ['[research](../../research/결제.md)', 'cite link', '#/file?path=memory/research/결제.md'],
  ['see https://example.test/a', '', 'https://example.test/a'],
  ['src/server.js:3', 'cite kept', ''],
  ['meeting #9', 'cite broken', ''],
])('the citation in "%s" leads to its source, if the page may show it', (markdown, kind, href) => {
  const link = rendered(markdown).querySelector('a');
  expect([link?.className, decodeURIComponent(link?.getAttribute('href') ?? '')]).toEqual([kind, href]);
});

test.each([
  '<!-- unseen -->',
  '<div hidden>unseen</div>',
  '[//]: # (unseen)',
  '[a]: /x\n[a]: /unseen',
  '> - [a]: /x "unseen"',
  '```js unseen\ncode\n```',
  '[text](https://example.test "unseen")',
  '---\nnote: unseen\n---\n',
])('what Markdown would hide in %j is shown to whoever signs it', (markdown) => {
  expect(rendered(markdown).textContent).toContain('unseen');
});

test('no document gives an element or attribute that runs or loads anything', () => {
  const piece = fc.constantFrom(
    ...['<script>', '<img src=x onerror=a()>', '<svg/onload=a()>', '![', '[', '](', ')', ']: ', '"', "'", '<', '>'],
    ...['javascript:a()', 'data:text/html,x', '//example.test', 'https://example.test/"x="', 'meeting #1', FILES[1]],
    ...['`', '```', 'mermaid', '\n', '\n\n', '---\n', '- [x] ', '| a |\n|:-:|\n', ' ', '&quot;', '\\', 'on=x'],
  );
  const property = fc.property(fc.array(piece, { maxLength: 25 }), (pieces) => {
    for (const element of rendered(pieces.join('')).querySelectorAll('*')) {
      expect(element.localName).toMatch(
        /^(a|p|pre|code|span|em|strong|s|h\d|hr|br|[uo]l|li|blockquote|table|t(head|body|[rhd]))$/,
      );
      for (const name of element.getAttributeNames())
        expect(['class', 'href', 'title', 'target', 'rel', 'role', 'aria-label', 'data-line', 'start']).toContain(name);
      expect(element.getAttribute('href') ?? '#/file?').toMatch(/^(#\/file\?|https?:\/\/|mailto:)/);
    }
  });
  fc.assert(property, { seed: 6, numRuns: 500 });
});
