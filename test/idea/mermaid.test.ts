import fc from 'fast-check';
import { JSDOM } from 'jsdom';
import MarkdownIt from 'markdown-it';
import mermaid from 'mermaid';
import { expect, test } from 'vitest';
import { flowchart } from '../../src/workflows/idea/visual.js';
import { FIRST, IDEA, ideaBox } from './bench.js';

const HOSTILE = [
  ...[
    '"] --> X["',
    'end',
    '`**md**`',
    '<img src=x onerror=alert(1)>',
    '%%{init: {"theme": "x"}}%%',
    '%% note',
    '#quot;',
  ],
  ...[
    'direction LR',
    'a\n```\n## Evolution Ideas',
    'click S1 "javascript:x"',
    'style S1 fill:#f00;',
    'accTitle: x',
    '{}',
  ],
  ...['$$x$$', 'fa:fa-car', '결제 (월별) | 😀', '\\', ' ', '---', '@{ shape: circle }', '[a](b)', '\u202e\u0000'],
];

const letters = (text: string): string => text.replace(/[^\p{L}\p{N}]/gu, '');

/** The letters in each node and the number of edges that Mermaid draws: a line that it takes for something else loses its node. */
async function parsed(source: string): Promise<[string[], number]> {
  await mermaid.parse(source);
  const drawing = JSDOM.fragment((await mermaid.render('chart', source)).svg);
  const nodes = [...drawing.querySelectorAll('.node')].map(({ textContent }) => letters(textContent ?? ''));
  return [nodes, drawing.querySelectorAll('.flowchart-link').length];
}

test("Mermaid's parser reads the same chart whatever the steps are called", async () => {
  await expect(parsed('flowchart TD\n  S1["a"] --> X[" "b"]]')).rejects.toThrow();
  const piece = fc.oneof(fc.constantFrom(...HOSTILE), fc.string({ unit: 'grapheme', maxLength: 8 }));
  const text = fc.array(piece, { maxLength: 2 }).map((pieces) => pieces.join(' '));
  const property = fc.asyncProperty(text, async (step) => {
    const source = flowchart([
      { step, otherwise: '' },
      { step, otherwise: `${step}!` },
    ]);
    expect(await parsed(source)).toEqual([Array(3).fill(letters(step)), 2]);
  });
  await fc.assert(property, { seed: 1, numRuns: 120, examples: HOSTILE.map((one) => [one]) });
});

test('a BS file with a hostile title and hostile cells keeps its diagrams, headings and tables', async () => {
  const all = HOSTILE.join(' ');
  const screen = ['```', '## Evolution Ideas', '<script>'];
  const box = await ideaBox({
    rows: { goal: { decision: all, if_wrong: all } },
    framing: { title: all.slice(0, 300), what: all, wireframe: [{ current: screen, target: screen, hotspots: [all] }] },
  });
  await box.kickoff('idea', `${IDEA}\n# Title\n\`\`\`\n<!-- <script>`, '--auto');
  const markdown = new MarkdownIt({ html: true });
  const tokens = markdown.parse(box.read(FIRST), {});
  const charts = tokens.filter(({ info }) => info === 'mermaid');
  expect(charts).toHaveLength(2);
  expect(await parsed(charts[0]?.content ?? '')).toEqual([Array(4).fill(expect.stringMatching(/./)), 3]);
  expect(await parsed(charts[1]?.content ?? '')).toEqual([['Pickayear', 'Anyinvoices', 'Sayso'], 2]);
  expect(tokens.filter(({ type, tag, level }) => type === 'heading_open' && tag === 'h2' && level === 0)).toHaveLength(
    11,
  );
  const [{ project = '' } = {}] = (await box.status()).projects;
  const request = box.read(`memory/kickoff/${project}/request.md`);
  expect(markdown.render(box.read(FIRST) + request)).not.toMatch(/<(img|script|a )|<!--/);
  expect(markdown.render(box.read(FIRST))).toContain('<td>requirement seed; wireframe intent: assumed</td>');
});
