import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { callsOf, sandbox, speaker } from '../support/fixtures.js';
import { PLAN, wholeKickoff } from '../support/papers.js';
import { type Sandbox, until } from '../support/sandbox.js';
import { type Served, serve } from './served.js';

function reaches(page: Served, state: string, count = 1): Promise<unknown> {
  const sample = `kickoff_projects{state="${state}"} ${count}\n`;
  return until(async () => (await page.ask('/metrics')).body.includes(sample), sample);
}

async function withHeldResearch(): Promise<{ box: Sandbox; page: Served; hold: string }> {
  const box = await sandbox();
  await box.configure({ providers: { sample: speaker(box) }, kickoff: { phases: { meeting: 'manual' } } });
  const hold = join(box.base, 'hold-researcher');
  box.write(hold);
  const page = await serve(box);
  await page.ask('/api/command', { do: 'kickoff', topic: 'First' });
  await until(() => callsOf(box).length === 1);
  return { box, page, hold };
}

test.each(['with', 'without'])('%s a daemon, a decision signs only the versions that were shown', async (mode) => {
  const box = await sandbox();
  box.drop(wholeKickoff('search'));
  await (mode === 'with' ? box.daemon() : box.kickoff('run', '--once'));
  const page = await serve(box);
  await reaches(page, 'approval');
  const { gate } = (await page.ask('/api/ballot', { name: 'search' })).body;

  box.drop({ 'memory/plans/search/plan.md': PLAN.replace('Published articles only.', 'Drafts too.') });
  const refused = await page.ask('/api/decision', { name: 'search', shown: gate, decision: 'approve' });
  expect(refused).toMatchObject({ status: 409, body: { problem: { code: 'documents_changed' } } });
  expect(refused.body.ballot.sinceShown).toContain('-Published articles only.\n+Drafts too.');
  expect(box.exists('memory/events/search-phase3.approval')).toBe(false);

  await page.ask('/api/decision', { name: 'search', shown: refused.body.ballot.gate, decision: 'approve' });
  await reaches(page, 'dispatched');
  expect(box.read('memory/dispatch/search.md')).toContain(box.git('hash-object', 'memory/plans/search/plan.md'));
});

test('without a daemon, a second kickoff starts and a cancel lands while a model is still answering', async () => {
  const { box, page } = await withHeldResearch();
  await page.ask('/api/command', { do: 'kickoff', topic: 'Second' });
  await until(() => callsOf(box).length === 2, 'the second kickoff to call', 20_000);
  await page.ask('/api/command', { do: 'cancel', name: 'first' });
  await reaches(page, 'cancelled');
  expect((await box.project('second')).state).toBe('running');
});

test('stopping the page ends its work cleanly, and the next page continues it', async () => {
  const { box, page, hold } = await withHeldResearch();
  expect((await page.running.stop('SIGINT')).code).toBe(0);
  expect(await box.project('first')).toMatchObject({ phase: 0, next: 'kickoff run --once' });
  fs.rmSync(hold);
  const next = await serve(box);
  await next.ask('/api/command', { do: 'continue', name: 'first' });
  await reaches(next, 'waiting');
  expect((await box.project('first')).phase).toBe(1);
});
