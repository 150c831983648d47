import { spawn } from 'node:child_process';
import fs from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { callsOf, sandbox } from '../support/fixtures.js';
import { COMMAND, until } from '../support/sandbox.js';
import { FIRST, IDEA, ideaBox, onlyRun, sectionOf } from './bench.js';

const headings = (text: string): string[] => text.match(/^## .*/gm)?.map((line) => line.slice(3)) ?? [];
const WIREFRAME = { current: ['[ list ]'], target: ['[ list ] [Export]'], hotspots: ['Where Export stands'] };

describe('an idea', () => {
  test('asks one question, is debated with its answer, and is saved with every section', async () => {
    const box = await ideaBox();
    await box.kickoff('idea', IDEA);
    const { run, question, state } = await onlyRun(box);
    expect(state).toBe('waiting');
    expect(question?.split('\n')).toEqual([
      'Current understanding: An export of invoices.',
      'Blocked decision: Choice of done_evidence',
      'Recommended answer: Cautious done_evidence.',
      'Question: What of done_evidence?',
    ]);
    expect(box.git('show', `HEAD:.autopus/runs/${run}/state.json`)).toContain('What of done_evidence?');
    expect(callsOf(box).map(({ role }) => role)).toEqual(['framer']);

    const printed = await box.kickoff('answer', run, `Totals | match\n## ${box.env.HOME}/ledger, password=hunter22`);
    expect(printed).toContain('BS-001: Invoice export\n  Pick a year → Any invoices?');
    expect(printed).toContain(`${FIRST}\n  BS-001  ● idea  →  ○ plan`);
    const text = box.read(FIRST);
    expect(headings(text)).toEqual([
      ...['Original Idea', 'Clarification Ledger', 'Question Audit', 'Outcome Lock', 'Visual Brief'],
      ...['Brainstorm Results by Provider', 'ICE Scoring — Top N', 'Recommended Direction', 'Evolution Ideas'],
      ...['Appendix: Dissent', 'Next Steps'],
    ]);
    expect(text).toContain('| goal | answered | user | 9 | A year is exported. |');
    expect(text).toContain('| constraints | deferred | none | 1 | What of constraints? |');
    expect(text).toContain(
      '| done_evidence | answered | user | 10 | Totals \\| match ## ~/ledger, password=[REDACTED] |',
    );
    expect(text).toContain('- question_transport: plain_text\n- question_count: 1\n');
    expect(text).toContain('| 1 | Stream the rows. | 8 | 7 | 6 | 3.36 |');
    expect(text).toContain('| 1 | Stream the rows. | value: They want it. | 35 |');
    expect(text).not.toContain('They find it.');
    expect(text).toContain('Experiment: Ask five');
    expect(sectionOf(text, 'Evolution')).toContain('Mail a copy');
    expect(sectionOf(text, 'Evolution')).not.toContain('SPEC-MAIL');
    expect(sectionOf(text, 'Appendix')).toContain('Objection by beta, round 2: Mail needs a queue.');
    expect(callsOf(box)[1]?.prompt).toContain('done_evidence (answered): Totals | match');
    expect(callsOf(box)).toHaveLength(7);
    expect(await onlyRun(box)).toMatchObject({
      detail: 'BS-001  ● idea  →  ○ plan  →  ○ go  →  ○ sync',
      output: FIRST,
    });
    expect(box.git('status', '--porcelain')).toBe('');
  });

  test('dropped in Korean, takes its three answers from the state, a file and the command', async () => {
    const box = await ideaBox({ framing: { nature: 'new' } });
    const request =
      '\ufeff---\r\nDeep-Clarify: yes\r\n---\r\n고객이 청구서를 내려받게 한다\r\n목표: 한 해치를 받는다\r\n';
    box.drop({ 'memory/events/청구서.idea.txt': request });
    const daemon = await box.daemon();
    const asked = (field: string): Promise<string> =>
      until(async () => {
        const [report] = (await box.status()).runs;
        return report?.question?.includes(field) && report.run;
      });
    const run = await asked('done_evidence');
    const path = `.autopus/runs/${run}/state.json`;
    box.write(path, box.read(path).replace('"answer": null', '"answer": "합계가 같다"'));
    await asked('constraints');
    box.write(`memory/events/${run}.answer`, '네\n');
    await asked('scope_boundary');
    await box.kickoff('answer', 'skip');
    await daemon.stop();
    const text = box.read(FIRST);
    expect(headings(text)).toEqual([
      ...[
        '원본 아이디어',
        'Clarification Ledger',
        'Question Audit',
        'Outcome Lock',
        'Visual Brief',
        '프로바이더별 발산 결과',
      ],
      ...['ICE 스코어링 — Top N', '추천 방향', 'Evolution Ideas', '부록: 반대 의견 (Dissent)', '다음 단계'],
    ]);
    expect(text).toContain('| goal | answered | user | 10 | 한 해치를 받는다 |');
    expect(text).toContain('| done_evidence | answered | user | 10 | 합계가 같다 |');
    expect(text).toContain('| constraints | answered | user | 10 | Cautious constraints. |');
    expect(text).toContain('- question_count: 3\n- unresolved_fields: [scope_boundary, brownfield_impact]');
    expect(text).not.toContain('Opportunity');
    await box.kickoff('plan', '--from-idea', 'BS-001');
    expect(box.read('memory/kickoff/청구서/request.md')).toContain('- 완료 기준: 합계가 같다');
  });

  test('goes on with the row and the wireframe assumed when the wait runs out, and asks nothing more', async () => {
    const rows = { done_evidence: { source: 'none', decision: '' } } as const;
    const box = await ideaBox({ rows, framing: { wireframe: [WIREFRAME] } }, { idea: { waitSeconds: 0.5 } });
    await box.kickoff('idea', `${IDEA} with a button`, '--deep-clarify');
    const text = box.read(FIRST);
    expect(text).toContain('| done_evidence | assumed | inferred | 1 | Cautious done_evidence. |');
    expect(text).toContain('acceptance seed; wireframe intent: assumed |');
    expect(text).toContain('- question_count: 1\n');
    expect(sectionOf(text, 'Visual Brief')).toMatch(/\[ list \] \[Export\][\s\S]*wireframe intent: assumed/);
  });

  const script = '/usr/bin/script';
  test.runIf(process.platform === 'linux' && fs.existsSync(script))(
    'in a terminal shows the wireframe and asks, however short the unattended wait',
    async () => {
      const box = await ideaBox({ framing: { wireframe: [WIREFRAME] } }, { idea: { waitSeconds: 0 } });
      const command = `node '${COMMAND}' idea '${IDEA} from a new screen'`;
      const child = spawn(script, ['-qec', command, '/dev/null'], {
        cwd: box.root,
        env: { ...box.env, SHELL: '/bin/sh' },
      });
      onTestFinished(() => void child.kill());
      let seen = '';
      child.stdout.setEncoding('utf8').on('data', (text) => (seen += text));
      // The prompt hides the cursor once it listens.
      await until(() => seen.includes('\u001b[?25l'), 'the prompt');
      expect(seen).toMatch(/Where Export stands[\s\S]*Question: What of done_evidence\? Confirm or adjust/);
      child.stdin.write('\r');
      expect(await new Promise((resolve) => child.on('close', resolve))).toBe(0);
      const text = box.read(FIRST);
      expect(text).toContain('| done_evidence | answered | user | 10 | Cautious done_evidence. |');
      expect(text).toContain('- question_transport: question\n');
      expect(text).toContain('\nwireframe intent: confirmed\n');
    },
  );

  test('without a provider is refused with the cause, and a dropped one stays', async () => {
    const box = await sandbox();
    const head = box.head();
    const { code, stderr } = await box.try('idea', IDEA);
    expect([code, stderr]).toEqual([1, expect.stringContaining('no provider is configured')]);
    expect(box.git('status', '--porcelain')).toBe('');
    box.drop({ 'memory/events/export.idea': IDEA });
    await box.kickoff('run', '--once');
    expect((await box.status()).problems).toMatchObject([{ code: 'no_provider', path: 'memory/events/export.idea' }]);
    expect(box.head()).toBe(head);
  });

  test('with wrong options costs nothing', async () => {
    const box = await ideaBox();
    const { code, stderr } = await box.try('idea', IDEA, '--strategy', 'debat');
    expect([code, stderr]).toEqual([2, expect.stringContaining('Did you mean "debate"?')]);
    box.drop({ 'memory/events/a.idea': `---\nproviders: alpha, gamma\n---\n${IDEA}` });
    await box.kickoff('run', '--once');
    expect((await box.status()).problems).toMatchObject([{ code: 'invalid_request' }]);
    expect(callsOf(box)).toEqual([]);
  });
});
