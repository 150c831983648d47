import { describe, expect, test } from 'vitest';
import { callsOf } from '../support/fixtures.js';
import { direct, FIRST, IDEA, ideaBox, onlyRun } from './bench.js';

const UNASKED = { idea: { waitSeconds: 0 } };

describe('a debate that fails', () => {
  test('blocks until a person consents, then is held by isolated speakers and recorded as a fallback', async () => {
    const box = await ideaBox({ failing: ['beta debater_r2'] }, UNASKED);
    expect((await box.try('idea', IDEA)).code).toBe(1);
    const { run, state, problems } = await onlyRun(box);
    expect([state, problems[0]?.code]).toEqual(['blocked', 'orchestra_unavailable']);
    expect(problems[0]?.message).toContain('beta is out of order');
    expect(box.exists(FIRST)).toBe(false);

    const before = callsOf(box).length;
    expect((await box.try('answer', run, 'perhaps')).code).toBe(1);
    expect(callsOf(box)).toHaveLength(before);
    await box.kickoff('answer', run, 'yes');
    const roles = ['debater_r1', 'debater_r2'].flatMap((role) => [role, role, role]).concat('judge', 'judge');
    expect(callsOf(box).slice(before)).toMatchObject(roles.map((role) => ({ provider: 'alpha', role })));
    expect(box.read(FIRST)).toMatch(
      /\*\*Strategy\*\*: debate \(fallback[\s\S]*a person's consent.*beta is out of order/,
    );
    expect(JSON.parse(box.read(`.autopus/runs/${run}/receipt.json`))).toMatchObject({
      gate_status: 'degraded',
      judge_status: 'passed',
      fallback: { consent: 'person', cause: { code: 'no_quorum' } },
    });
    expect(JSON.parse(box.read(`.autopus/runs/${run}/failed/receipt.json`)).gate_status).toBe('blocked');
  });

  test('stays blocked after a no, and a retry pays only for what failed', async () => {
    const box = await ideaBox({ failing: ['alpha judge'] }, { ...UNASKED, debate: { judge: 'alpha' } });
    await box.try('idea', IDEA);
    expect((await box.try('answer', 'no')).code).toBe(1);
    const { run, question, problems } = await onlyRun(box);
    expect([question, problems[0]?.message]).toEqual([undefined, expect.stringContaining('declined')]);
    direct(box);
    const before = callsOf(box).length;
    await box.kickoff('retry', run);
    expect(callsOf(box).slice(before)).toMatchObject([{ role: 'judge' }, { role: 'judge' }]);
    expect(box.read(FIRST)).toContain('**Strategy**: debate\n');
  });

  test('with --auto and one provider falls back unasked, and says what was requested', async () => {
    const box = await ideaBox({}, {}, ['alpha']);
    await box.kickoff('idea', IDEA, '--auto', '--strategy', 'consensus');
    expect(box.read(FIRST)).toContain('**Strategy**: debate (fallback: isolated speakers; requested: consensus)');
  });

  test('saves nothing when no provider can judge', async () => {
    const box = await ideaBox({ failing: ['alpha judge', 'beta judge'] });
    expect((await box.try('idea', IDEA, '--auto')).code).toBe(1);
    const { runs, projects } = await box.status();
    expect(runs).toMatchObject([{ state: 'blocked', problems: [{ code: 'orchestra_unavailable' }] }]);
    expect([projects, box.exists('.autopus/brainstorms')]).toEqual([[], false]);
  });
});

test.each(['consensus', 'pipeline', 'fastest'])('the %s strategy is kept, and nobody makes up scores', async (name) => {
  const box = await ideaBox({}, UNASKED);
  await box.kickoff('idea', IDEA, '--strategy', name);
  const text = box.read(FIRST);
  expect(text).toContain(`**Strategy**: ${name}\n`);
  expect(text).toContain('nothing was scored');
  expect(callsOf(box).map(({ role }) => role)).not.toContain('judge');
});
