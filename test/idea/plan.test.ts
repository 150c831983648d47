import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { callsOf, emptySandbox, sandbox, speaker } from '../support/fixtures.js';
import { FIRST, IDEA, ideaBox, onlyRun, sectionOf } from './bench.js';

/** As another tool or a person writes one: other headings, columns in another order, no template. */
const FOREIGN = `# BS-007 · Night mode

- Created: 2026-01-05

## 1. Original idea (draft)
- **What**: Dim the reader after dusk

## Clarification ledger
| Status | Field | If Wrong | Confidence | Decision / Assumption |
|---|---|---|---|---|
| \`answered\` | goal | - | high | Keep \`__init__.py\` and src/**/*.ts readable |
| assumed | scope_boundary | Rework | 5/10 | No custom themes |
| likely | constraints | | | Works offline, in \`day|night\` mode |

## Outcome Lock
- Mandatory requirements: Contrast of 7:1
  - goal: Older words
- Accepted assumptions: No custom themes

## Evolution Ideas
### Recommended later
- Sync with the weather

## Recommendation
Follow the system setting in /Users/kim/notes.
`;

describe('the hand-off', () => {
  test('follows --auto: rows go where their status says, and the bar follows the kickoff', async () => {
    const box = await ideaBox({ rows: { scope_boundary: { decision: 'No credit notes.' } } });
    box.drop({ '.autopus/events/export.idea': `---\nauto: true\ntask: task-7\n---\n${IDEA}` });
    await box.kickoff('run', '--once');
    expect(box.read(FIRST)).toContain('- question_transport: none\n- question_count: 0\n');
    const request = box.read('memory/kickoff/export/request.md');
    expect(sectionOf(request, 'Requirements').trim()).toBe('Requirements\n\n- A year is exported.');
    expect(sectionOf(request, 'Non-goals')).toContain('- No credit notes. (assumed)');
    expect(sectionOf(request, 'Risks')).toContain('Guess at done_evidence. (if wrong: Cost of done_evidence.)');
    expect(sectionOf(request, 'Open questions')).toContain('constraints: What of constraints?');
    expect(request).not.toContain('Mail a copy');
    expect(await box.project('task-7')).toMatchObject({ project: 'export', topic: 'Invoice export', phase: 0 });
    expect((await onlyRun(box)).detail).toBe('BS-001  ● idea  →  ● plan  →  ○ go  →  ○ sync  (export)');

    await box.kickoff('cancel', 'export');
    box.git('rm', '-rq', 'memory/events/archive');
    box.git('commit', '-qm', 'Empty the archive');
    await box.kickoff('run', '--once');
    expect(await onlyRun(box)).toMatchObject({
      detail: expect.stringContaining('○ plan'),
      next: 'kickoff plan --from-idea BS-001',
    });
    await box.kickoff('plan', '--from-idea', 'BS-001', '--project', 'again');
    expect((await onlyRun(box)).detail).toBe('BS-001  ● idea  →  ● plan  →  ○ go  →  ○ sync  (again)');
  });

  test('of --auto stops at the approval, and the bar reaches go and sync only through a person', async () => {
    const box = emptySandbox();
    await box.init({ providers: { one: speaker(box, 'one'), two: speaker(box, 'two') }, kickoff: { cycles: 2 } });
    await box.kickoff('idea', IDEA, '--auto', '--project', 'export', '--strategy', 'fastest');
    box.drop({ 'memory/events/BS-001-phase3.done': '' });
    await box.kickoff('run', '--once');
    expect(await box.project('export')).toMatchObject({ phase: 3, state: 'approval' });
    expect(box.exists('memory/dispatch/export.md')).toBe(false);
    expect(callsOf(box).find(({ role }) => role === 'drafter')?.prompt).toContain('Assumptions to validate');
    expect(callsOf(box).find(({ role }) => role === 'researcher')?.prompt).not.toContain('## Evolution Ideas');
    await box.kickoff('approve', 'export', '--yes');
    expect((await onlyRun(box)).detail).toContain('● go  →  ○ sync');
    await box.kickoff('done', 'export', '4');
    expect((await onlyRun(box)).detail).toContain('● go  →  ● sync');
  });

  test('needs no provider and no template, and happens once', async () => {
    const box = await sandbox();
    box.drop({
      'app/.autopus/brainstorms/BS-007-night.md': Buffer.from(`\ufeff${FOREIGN.replaceAll('\n', '\r\n')}`, 'utf16le'),
    });
    await box.kickoff('plan', '--from-idea', 'bs-7', 'Dark reader');
    const request = box.read('memory/kickoff/bs-007-night-mode/request.md');
    expect(request).toMatch(/^Dark reader\n\n- What: Dim the reader after dusk\n/);
    expect(sectionOf(request, 'Requirements')).toContain(
      '- Keep `__init__.py` and src/**/*.ts readable\n- Contrast of 7:1\n',
    );
    expect(sectionOf(request, 'Risks').match(/^- .*/gm)).toEqual([
      '- scope_boundary: No custom themes (if wrong: Rework)',
    ]);
    expect(sectionOf(request, 'Open questions')).toContain(
      'constraints: Works offline, in `day|night` mode\n- Outcome Lock: goal: Older words',
    );
    expect(sectionOf(request, 'Recommended')).toContain('Follow the system setting in ~/notes.');
    expect(request).not.toContain('weather');
    expect(box.read('memory/kickoff/bs-007-night-mode/brief.md')).toContain('bs-007-night-mode/request.md');
    const head = box.head();
    expect((await box.try('plan', '--from-idea', 'BS-007')).stderr).toContain('has its kickoff');
    expect(box.head()).toBe(head);
  });

  test('of a marker waits for its file, and is not repeated when the project is deleted', async () => {
    const box = await sandbox();
    box.drop({ 'memory/events/bs-007.done': 'Looks good.' });
    await box.kickoff('run', '--once');
    expect((await box.status()).problems).toMatchObject([{ code: 'unknown_idea', path: 'memory/events/bs-007.done' }]);
    box.drop({ '.autopus/brainstorms/BS-007.md': '# BS-007: 야간 모드\n\n## 생각\n시스템 설정을 따른다\n' });
    await box.kickoff('run', '--once');
    expect(box.read('memory/kickoff/bs-007-야간-모드/request.md')).toMatch(
      /Clarification Ledger가 없으므로[\s\S]*- 시스템 설정을 따른다/,
    );
    expect(box.git('ls-files', 'memory/events/bs-007.done')).not.toBe('');
    fs.rmSync(box.path('memory/kickoff/bs-007-야간-모드'), { recursive: true });
    box.git('commit', '-qam', 'Drop it');
    await box.kickoff('run', '--once');
    expect(await box.status()).toMatchObject({ projects: [], problems: [] });
  });

  test('names both files of an ID that is used twice, and takes a path', async () => {
    const box = await sandbox();
    box.drop({ '.autopus/brainstorms/BS-007.md': '# One', 'app/.autopus/brainstorms/BS-007.md': FOREIGN });
    const { code, stderr } = await box.try('plan', '--from-idea', 'BS-007');
    expect([code, stderr]).toEqual([1, expect.stringContaining('and app/.autopus/brainstorms/BS-007.md')]);
    expect(await box.kickoff('plan', '--from-idea', 'app/.autopus/brainstorms/BS-007.md')).toContain('night-mode');
  });
});
