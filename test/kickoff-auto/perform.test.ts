import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished } from 'vitest';
import { z } from 'zod';
import { outline } from '../../src/core/markdown.js';
import { isProblem, type Problem } from '../../src/core/problem.js';
import { commonSettings } from '../../src/core/settings.js';
import type { Speaker, Turn } from '../../src/core/speaker.js';
import { openTemplates } from '../../src/repo/templates.js';
import type { Assignment, Delivery, Paper } from '../../src/workflows/kickoff/assignment.js';
import { performPhase } from '../../src/workflows/kickoff/auto/perform.js';
import { checkDocuments, DOCUMENT_FILES, type PlanSummary } from '../../src/workflows/kickoff/documents.js';
import { type MeetingRecord, readMeeting } from '../../src/workflows/kickoff/meeting-record.js';
import { kickoffSettings } from '../../src/workflows/kickoff/settings.js';
import { failure, faultsOf, fill, scripted } from '../support/speakers.js';

const FILES = ['README.md', 'src/invoices.js', 'src/server.js'];
const TARGETS = [
  ['memory/research/p.md'],
  ['memory/meetings/2027-01-04-p.md'],
  DOCUMENT_FILES.map((file) => `memory/plans/p/${file}`),
];
const MEETING = {
  path: 'memory/meetings/2027-01-04-p.md',
  text: '# M\n## Final agreements\n1. CSV\n2. Stream\n## Open items\n- Tax?\n',
};
const settings = z.object({ ...commonSettings, ...kickoffSettings }).parse({});

function attempt(phase: 0 | 1 | 2, speakers: Speaker[], more: Partial<Assignment> = {}): Promise<Delivery | Problem> {
  const topic = 'Let customers export a year of invoices as CSV';
  const base = { phase, project: 'p', taskId: 't-1', topic, language: 'en', date: '2027-01-04', current: [] } as const;
  return performPhase(
    { ...base, targets: TARGETS[phase] ?? [], meeting: phase === 2 ? MEETING : undefined, ...more },
    {
      settings,
      templates: openTemplates(),
      speakers,
      seed: 1,
      remember: (_, compute) => compute(),
      gather: async () => ({
        paths: FILES,
        excerpts: FILES.map((path) => ({ path, text: `In ${path}`.repeat(90), cut: false })),
      }),
      exists: (path) => FILES.includes(path),
      execute: () => Promise.reject(new Error('No phase runs a command.')),
    },
  );
}

async function perform(...args: Parameters<typeof attempt>): Promise<[Paper, Paper, Paper]> {
  const result = await attempt(...args);
  if (isProblem(result)) throw new Error(result.message);
  return result.papers as [Paper, Paper, Paper];
}

function check(papers: [Paper, Paper, Paper], meeting: Paper = MEETING): PlanSummary | Problem[] {
  const exists = (path: string): boolean => [...FILES, ...TARGETS.flat()].includes(path);
  return checkDocuments(papers, { meeting: readMeeting(meeting) as MeetingRecord, exists });
}

async function kickoff(
  speaker: Speaker,
  more: Partial<Assignment> = {},
): Promise<{ research: Paper; meeting: Paper; papers: [Paper, Paper, Paper] }> {
  const [research] = await perform(0, [speaker], more);
  const [meeting] = await perform(1, [speaker], { ...more, research });
  return { research, meeting, papers: await perform(2, [speaker], { ...more, research, meeting }) };
}

const papersOf = (...texts: string[]): Paper[] =>
  texts.map((text, index) => ({ path: TARGETS[2]?.[index] ?? '', text }));
const idOf = ({ prompt }: Turn, text: string): string =>
  new RegExp(`^\\{(\\w+)\\} .*${text}`, 'm').exec(prompt)?.[1] ?? '';
const WRITTEN = papersOf(
  `---\nproject: p\nreviewer: ops # keep\n---\n\n# Plan\n\n## 1. Goal\n\nExport a\nyear.\n\n## Legal\n\nKeep **ten** years.\n\n\`\`\`\n[TODO] in code\n\`\`\`\n
## Scope\n\n- Invoices\n  - paid ones too\n\n## Decisions\n\n| What | Source |\n| --- | --- |\n| CSV | meeting #1 |\n\n## Delegation\n\n- web-team: all of it\n`,
  '---\nproject: p\n---\n# Notes\n\nMine.\n',
  '---\nproject: p\n---\n# Checklist\n\n- [x] Spike\n- [ ] Build\n',
);
const BLANK = papersOf(
  `---\nproject: p\nowner: "[TODO]"\n---\n# Plan: p\n\n## Goal\n\n[TODO] <!-- meeting #1 -->\n\n## Scope\n\n### In scope\n\n- [TODO]\n\n### Out of scope\n\n- [TODO]\n
## Decisions\n\n1. [TODO] (meeting #1) <!-- CSV -->\n2. [TODO: why stream]\n3. A hunch\n\n## Rollout\n\nFirst [TODO], then [TODO].\n\n## Delegation\n\n- [TODO]\n`,
  '# Notes\n\n## Background\n\n[TODO]\n',
  '---\nproject: p\n---\n# Checklist\n\n- [ ] [TODO]\n',
);

describe('research', () => {
  it('falls to the next provider, gives it files and advice, and marks paths that do not exist', async () => {
    const findings = ['src/server.js:3', 'src/ghost.js', 'ghost.js', '../secret.txt'].map((source) => ({
      text: 'Fact',
      source,
    }));
    const [reader, plain] = [
      scripted('a', () => failure('timeout'), { hasTools: true }),
      scripted('b', () => ({ findings })),
    ];
    const [{ text }] = await perform(0, [plain, reader], { advice: 'Mind tax' });
    expect(reader.turns).toMatchObject([{ research: true, prompt: expect.not.stringContaining('In README') }]);
    expect(plain.turns[0]?.prompt).toMatch(/```text\nMind tax\n```[\s\S]*In src\/server.js/);
    expect(text.match(/^\d\. .*/gm)?.map((line) => line.includes('unsupported'))).toEqual([false, true, true, true]);
  });

  it('keeps the front matter and sections that people added when it is redone', async () => {
    const [first] = await perform(0, [scripted('a')]);
    const current = [{ ...first, text: `---\nby: me\n---\n${first.text}\n## Interviews\n\nThree calls.\n` }];
    const [{ text }] = await perform(0, [scripted('a')], { current, note: 'Again' });
    expect(text).toBe(`---\nby: me\n---\n\n${first.text}\n## Interviews\n\nThree calls.\n`);
  });

  it('names every cause when no provider answers', async () => {
    const speakers = ['401.', 'Quota.'].map((cause) => scripted(cause, () => failure('execution_error', cause)));
    expect(await attempt(0, speakers)).toMatchObject({ message: '401. Quota.' });
  });
});

describe('the meeting', () => {
  const votes = ({ schema, prompt }: Turn, vote: (line: string) => string): object => {
    const ballot = Object.keys((fill(schema ?? {}) as { votes: object }).votes);
    return {
      votes: Object.fromEntries(ballot.map((id) => [id, vote(new RegExp(`^${id} .*`, 'm').exec(prompt)?.[0] ?? '')])),
    };
  };

  it('ends by force after six cycles within the budget, keeps what is open, and flags a file that is not there', async () => {
    const speaker = scripted('a', (turn) => {
      if (!turn.repair) return 'Not JSON';
      if (turn.role !== 'debater_r1')
        return votes(turn, (line) => (line.includes('email') && turn.seat !== 'design' ? 'disagree' : 'agree'));
      return {
        claims: [
          { text: turn.seat === 'design' ? 'Send email' : 'Stream it', evidence: 'src/ghost.js', category: 'task' },
        ],
      };
    });
    const [paper] = await perform(1, [speaker]);
    expect(speaker.turns).toHaveLength(36);
    expect(readMeeting(paper)).toMatchObject({
      agreements: [{ number: 1, text: 'Stream it (unsupported, not in the repository: src/ghost.js) (3/3)' }],
      openItems: [expect.stringContaining('Send email')],
    });
    expect(paper.text).toMatch(
      /ended at the limit[\s\S]*against: product, engineering[\s\S]*Agreement 1 → checklist.md/,
    );
  });

  it('is held by the provider that is left when another took the quorum with it', async () => {
    const result = await attempt(1, [scripted('a', () => failure('timeout')), scripted('b')]);
    expect(result).toMatchObject({
      providers: ['b'],
      papers: [{ text: expect.stringContaining('without a, which failed') }],
    });
  });

  it('invents no agreement', async () => {
    const speaker = scripted('a', (turn) => (turn.role === 'debater_r1' ? {} : votes(turn, () => 'disagree')));
    expect(await attempt(1, [speaker])).toMatchObject({ code: 'no_agreement' });
  });
});

describe('the documents', () => {
  it.each([
    [{}, 'dev1-team'],
    [{ topic: 'Let the support team export invoices' }, 'dev1-team'],
    [{ topic: 'Export invoices; billing-team builds it' }, 'billing-team'],
    [{ topic: '청구서 내보내기는 개발2팀이 맡는다', language: 'ko' as const }, '개발2팀'],
    [{ current: WRITTEN }, 'web-team'],
    [{ current: WRITTEN, note: 'Not web-team: give it to data-team' }, 'data-team'],
  ])('delegate to the right team (%#)', async (more, team) => {
    const papers = await perform(2, [scripted('a', () => ({ delegation: ['Owner: evil-team'] }))], more);
    expect(check(papers)).toMatchObject({ team });
  });

  it('are revised as they stand: only the named passages change, and their old words stay on record', async () => {
    const speaker = scripted('a', (turn) => ({
      edits: [
        { passage: idOf(turn, 'Export a'), text: 'Export a month.', source: 'meeting #1' },
        { passage: idOf(turn, 'CSV \\|'), text: 'XLSX | the owner', source: 'memory/plans/p/context-notes.md' },
        { passage: idOf(turn, 'Build'), text: '', source: 'meeting #1' },
      ],
      tasks: [{ text: 'Ship', done_when: 'Live', source: 'meeting #2' }],
    }));
    const [plan, notes, checklist] = await perform(2, [speaker], { current: WRITTEN, note: 'A month, as XLSX' });
    const expected = WRITTEN[0]?.text
      .replace('a\nyear', 'a month')
      .replace('CSV | meeting #1', 'XLSX | the owner (memory/plans/p/context-notes.md)');
    expect(plan.text.slice(0, expected?.length)).toBe(expected);
    expect(notes.text).toMatch(/Mine\.[\s\S]*A month, as XLSX[\s\S]*Export a year\.[\s\S]*Build/);
    expect(checklist.text).toContain('- [x] Spike\n- [ ] Ship (meeting #2)\n');
  });

  it('fill templates, and make an open item of a decision that has no source', async () => {
    const speaker = scripted('a', (turn) => ({
      citations: { [idOf(turn, 'why stream')]: 'meeting #2', [idOf(turn, 'hunch')]: 'none' },
    }));
    const papers = await perform(2, [speaker], { current: BLANK });
    expect(check(papers)).toMatchObject({ team: 'dev1-team', openItems: ['Tax?', 'A hunch'] });
    expect(papers[0].text).toContain('First text, then text.');
  });

  it('are blocked with the reason after one repair', async () => {
    const speaker = scripted('a');
    const result = await attempt(2, [speaker, scripted('b')], { current: papersOf('# Plan\n\n```\nnever closed') });
    expect(result).toMatchObject({ code: 'missing_section', message: expect.stringContaining('no Goal section') });
    expect(speaker.turns.map(({ repair }) => repair)).toEqual([undefined, true]);
  });

  it('cost nothing while a front matter is broken', async () => {
    const speaker = scripted('a');
    expect(await attempt(2, [speaker], { current: papersOf('---\na: [\n---\n') })).toMatchObject({
      code: 'invalid_front_matter',
    });
    expect(speaker.turns).toEqual([]);
  });
});

describe('a whole kickoff', () => {
  it('passes with any answers that are valid under the schemas, and no text forges structure', async () => {
    const hostile = [
      '[TODO]',
      '[`x`todo: y]',
      'x\n## Forged\n- [ ] Forged',
      '# Forged',
      '**Forged**',
      '<!--',
      '```',
      '`',
      ' ',
      '---',
      'a | b',
      'Team: evil',
      '1. x',
      '"\': #',
    ];
    const texts = fc.array(fc.oneof(fc.constantFrom(...hostile), fc.string({ unit: 'binary' }), fc.string()), {
      minLength: 1,
    });
    const property = fc.asyncProperty(
      texts,
      fc.nat(3),
      fc.nat(7),
      fc.constantFrom('en', 'ko'),
      async (words, items, stride, language) => {
        let n = 0;
        // A meeting that agrees on nothing is rightly blocked, so votes stay at the first value.
        const pick = (count: number, key: string): number => (/^C\d+$/.test(key) ? 0 : (n++ * stride) % count);
        const speaker = scripted(
          'a',
          ({ schema }) => fill(schema ?? {}, { items, pick, text: () => words[n++ % words.length] ?? '' }) as object,
        );
        const { research, meeting, papers } = await kickoff(speaker, { language });
        const all = [papers];
        for (const current of [papers, WRITTEN, BLANK])
          all.push(await perform(2, [speaker], { language, meeting, current, note: words[0]?.replace('Team', '') }));
        for (const documents of all)
          expect(check(documents, meeting)).toMatchObject({ team: expect.stringMatching(/^(dev1|web)-team$/) });
        for (const { text } of [research, meeting, ...all.flat()]) {
          expect(outline(text).filter(({ title }) => /^\W*Forged/.test(title))).toEqual([]);
          expect(text).not.toMatch(/^\s*- \[ \] Forged/m);
        }
        expect(speaker.turns.filter(({ repair }) => repair)).toEqual([]);
        expect(speaker.turns.flatMap(({ schema }) => faultsOf(schema ?? {}))).toEqual([]);
      },
    );
    await fc.assert(property, { seed: 5, numRuns: Number(process.env.PROPERTY_RUNS ?? 30) });
  });

  it.each(['en', 'ko'] as const)('fits a model with a context of 4,096 tokens (%s)', async (language) => {
    const wordy = ({ schema }: Turn): object =>
      fill(schema ?? {}, { items: 5, text: () => `${n++} words `.repeat(20) }) as object;
    let n = 0;
    const speaker = scripted('a', wordy, { promptBytes: 9216 });
    const { meeting, papers } = await kickoff(speaker, { language });
    const revised = await perform(2, [speaker], { language, meeting, current: papers, note: 'Shorter' });
    expect(check(revised, meeting)).toMatchObject({ team: 'dev1-team' });
    expect(speaker.turns.at(-1)?.schema).toMatchObject({ properties: { tasks: { maxItems: 8 } } });
  });

  it('reads well with the sample speaker, which disagrees and labels its text', async () => {
    const folder = mkdtempSync(join(tmpdir(), 'sample-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const speaker = scripted('sample', ({ role, prompt, schema }) => {
      const env = { HOME: folder, KICKOFF_ROLE: role, KICKOFF_SCHEMA: join(folder, 'schema.json') };
      writeFileSync(env.KICKOFF_SCHEMA, JSON.stringify(schema));
      return execFileSync(process.execPath, ['examples/sample-speaker.mjs'], { env, input: prompt, encoding: 'utf8' });
    });
    const { research, meeting, papers } = await kickoff(speaker);
    for (const { text } of [research, meeting, ...papers]) expect(text).toContain('(sample text)');
    expect(meeting.text).toMatch(/Cycles: 3, ended in agreement[\s\S]*sent by email.*rejected[\s\S]*Changed its mind/);
    expect(check(papers, meeting)).toMatchObject({ team: 'dev1-team', tasks: 4 });
  });
});
