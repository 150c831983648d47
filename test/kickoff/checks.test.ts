import { describe, expect, it } from 'vitest';
import { checkDocuments } from '../../src/workflows/kickoff/documents.js';
import { type MeetingRecord, readMeeting } from '../../src/workflows/kickoff/meeting-record.js';
import { documents, PLAN } from '../support/papers.js';

const FILES = ['src/search.ts', 'README.md', 'docs/설계 노트.md', 'memory/meetings/m.md', 'test'];
const meeting = readMeeting({ path: 'memory/meetings/m.md', text: '## Decisions\n\n- One\n- Two\n' }) as MeetingRecord;

function check(plan: string): string[] | string {
  const [, notes, checklist] = Object.entries(documents('p')).map(([path, text]) => ({ path, text }));
  const papers = [{ path: 'memory/plans/p/plan.md', text: plan }, notes, checklist] as Parameters<
    typeof checkDocuments
  >[0];
  const result = checkDocuments(papers, { meeting, exists: (path) => FILES.includes(path) });
  return Array.isArray(result) ? result.map(({ code }) => code) : result.team;
}

describe("a plan's decision", () => {
  const citing = (source: string): string => PLAN.replace('(meeting #1)', source);

  it.each([
    '(src/search.ts:12)',
    'see README.md.',
    '[design](../../../src/search.ts#L3)',
    '`docs/설계 노트.md`',
    'src/search.ts에서',
    '<https://example.com/a>',
    '(미팅 합의 #2)',
    'memory/meetings/m.md#2',
    '\n   - Source: src\\search.ts',
  ])('may cite %j', (source) => {
    expect(check(citing(source))).toBe('search-team');
  });

  it.each([
    '',
    '(src/gone.ts)',
    '(meeting #3)',
    'memory/meetings/m.md#9',
    'after a test',
    '../../../../etc/passwd',
    '<!-- README.md -->',
  ])('is unsupported by %j', (source) => {
    expect(check(citing(source))).toEqual(['unsupported_decision']);
  });
});

describe('a plan', () => {
  it.each([
    ['- **search-team**: the index', 'search-team'],
    ['Team: Platform', 'Platform'],
    ['| Work | Team |\n|---|---|\n| Index | core |', 'core'],
    ['개발1팀이 색인을 맡는다.', '개발1팀'],
    ['The platform team builds the index.', 'platform team'],
    ['- backend: the index', 'backend'],
    ['- TBD', ['no_team']],
    ['Somebody will have to do it.', ['no_team']],
  ])('delegating with %j gives %j', (line, expected) => {
    expect(check(PLAN.replace('- search-team: the index and the search box', line))).toEqual(expected);
  });

  it('may have its headings in either language, at any level, with numbering and words around them', () => {
    const plan = PLAN.replace('## Goal', '### 1. 프로젝트 목표')
      .replace('## Scope', 'IN SCOPE\n---')
      .replace('## Delegation', '**위임 계획**');
    expect(check(plan)).toBe('search-team');
  });

  it('may mention [TODO] in code, but nowhere else', () => {
    expect(check(`${PLAN}\nWrite \`[TODO]\`.\n\n\`\`\`\n[TODO]\n\`\`\`\n`)).toBe('search-team');
    expect(check(`${PLAN}\n## Later\n\n| a |\n|---|\n| [todo: who] |\n`)).toEqual(['todo_left']);
  });

  it('is told everything that it lacks', () => {
    expect(check('# Plan\n\n## Non-goals\n\nNone.\n')).toEqual([
      'no_front_matter',
      'missing_section',
      'missing_section',
      'missing_section',
      'no_citation',
    ]);
  });
});

describe('a meeting record', () => {
  it.each([
    '## Open decisions\n\n- One\n',
    '## Final agreements\n\nWe talked.\n',
    '## Final agreements\n\n1. [TODO]\n',
    '```\n## Decisions\n- One\n```\n',
  ])('has no agreements in %j', (text) => {
    expect(readMeeting({ path: 'm.md', text })).toMatchObject({ code: 'no_agreements' });
  });
});
