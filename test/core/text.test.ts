import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { describe, expect, it } from 'vitest';
import { parseJson, parseYaml } from '../../src/core/data.js';
import { cell, fenced, inline, quoted } from '../../src/core/escape.js';
import { eventOf } from '../../src/core/events.js';
import { splitFrontMatter } from '../../src/core/front-matter.js';
import { outline } from '../../src/core/markdown.js';
import { isName, slug } from '../../src/core/names.js';
import { decode } from '../../src/repo/text.js';

const PIECES = [
  '\n',
  '\\',
  '`',
  '```',
  '~~~',
  '#',
  '|',
  '<b>',
  '<!--',
  '![x](http://a/b)',
  '[x]: y',
  '---',
  '===',
  '- ',
  '1. ',
  '> ',
  ' ',
  '    ',
  'a',
  '가',
  ':',
  '{',
  '[',
];
const hostile = fc.array(fc.constantFrom(...PIECES), { maxLength: 14 }).map((pieces) => pieces.join(''));
const SEEDED = { seed: 7, numRuns: 1500 };
const markdown = new MarkdownIt({ html: true });

describe("someone else's text", () => {
  it('adds no heading, tag, link or image to a document', () => {
    fc.assert(
      fc.property(hostile, (text) => {
        const document = `# Title\n\n- ${inline(text)}\n\n| a | b |\n|---|---|\n| ${cell(text)} | end |\n\n${quoted(text)}\n\n${fenced(text)}\n\n## Last\n`;
        const sections = outline(document).filter(({ level }) => level < 7);
        expect(sections.map(({ title }) => title)).toEqual(['', 'Title', 'Last']);
        expect(sections[1]?.blocks.find(({ kind }) => kind === 'row')?.cells?.[1]).toBe('end');
        expect(markdown.render(document)).not.toMatch(/<(b|img|a)\b|<!--/);
      }),
      SEEDED,
    );
  });

  it('never makes a reader throw', () => {
    fc.assert(
      fc.property(hostile, (text) => {
        for (const read of [parseJson, parseYaml, splitFrontMatter]) expect(read(text, 'file')).toBeTypeOf('object');
      }),
      SEEDED,
    );
  });

  it('gives a safe name or none', () => {
    fc.assert(
      fc.property(fc.string({ unit: 'binary', maxLength: 120 }), (text) => slug(text) === '' || isName(slug(text))),
      SEEDED,
    );
  });
});

describe('limits', () => {
  it('refuse deep nesting and alias bombs', () => {
    const levels = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`);
    expect(parseYaml(['a0: &a0 x', ...levels].join('\n'), 'f')).toMatchObject({ code: 'invalid_yaml' });
    for (const text of ['['.repeat(500_000), `${'['.repeat(65)}${']'.repeat(65)}`]) {
      expect([parseJson(text, 'f'), parseYaml(text, 'f')]).toMatchObject([{ code: 'too_deep' }, { code: 'too_deep' }]);
    }
    expect(parseJson(`${'['.repeat(64)}${']'.repeat(64)}`, 'f')).toHaveProperty('value');
  });
});

describe('a file', () => {
  it('in a legacy encoding is refused rather than misread', () => {
    expect(decode(Buffer.from([0xb0, 0xe1, 0xc1, 0xa6]), 'f')).toMatchObject({ code: 'invalid_encoding' });
  });

  it.each([
    ['task-198.1-phase2.done', { kind: 'done', name: 'task-198.1', phase: 2 }],
    ['My Idea.KICKOFF.md', { kind: 'kickoff', name: 'My Idea' }],
    ['a-phase0.done.txt', { kind: 'done', name: 'a', phase: 0 }],
    ['.a-phase0.done.swp', undefined],
    ['a.kickoff~', undefined],
  ])('named %s is the event %j', (name, expected) => {
    const path = `memory/events/${name}`;
    expect(eventOf(path)).toEqual(expected && { ...expected, path });
  });
});
