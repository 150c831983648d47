import fs from 'node:fs';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { IDEA, ideaBox } from '../idea/bench.js';
import { callsOf, sandbox, speaker } from '../support/fixtures.js';
import type { Sandbox } from '../support/sandbox.js';
import { serve } from '../web/served.js';
import { type Visit, visit } from './visit.js';

const PLAN = 'memory/plans/billing/plan.md';

const press = (page: Page, name: string): Promise<void> =>
  page.getByRole('button', { name, exact: true }).last().click();
const shows = (page: Page, state: string): Promise<void> =>
  page.locator('.heading h1 + p .badge', { hasText: state }).waitFor();

async function open(config: object = {}): Promise<Visit & { box: Sandbox }> {
  const box = await sandbox();
  await box.configure({
    providers: { one: speaker(box, 'one'), two: speaker(box, 'two') },
    ...config,
  });
  return { box, ...(await visit(box, (await serve(box)).address)) };
}

async function start(page: Page, kind: string, topic: string, project?: string): Promise<void> {
  await press(page, 'Start');
  await press(page, kind);
  await page.getByLabel('Topic', { exact: true }).fill(topic);
  if (project) await page.getByLabel('Project name').fill(project);
  await press(page, 'Start');
}

test.each(['with', 'without'])('%s a daemon, a project is started, rejected, revised and approved', async (mode) => {
  const { box, page, faults } = await open();
  if (mode === 'with') await box.daemon();
  await page.getByText('Nothing waits for you.').waitFor();
  expect(page.url()).not.toContain('token');
  await start(page, 'Kickoff', 'Let customers export a year of invoices as CSV', 'billing');
  await page.getByRole('link', { name: 'Debate' }).click();
  await page.getByRole('region', { name: 'Round 3' }).getByText('Changed their mind').waitFor();
  await page.getByRole('link', { name: 'Read and decide' }).click();
  await page.getByRole('article', { name: 'checklist.md' }).waitFor();
  expect(await page.getByRole('region', { name: 'Checks' }).innerText()).toContain('4 tasks');

  await press(page, 'Reject');
  await page.getByLabel('What must change').fill('Credit notes belong in the export.');
  await press(page, 'Sign and send back');
  await expect
    .poll(() => callsOf(box).at(-1)?.prompt, { timeout: 60_000 })
    .toContain('Credit notes belong in the export.');
  await expect.poll(() => box.project('billing'), { timeout: 60_000 }).toMatchObject({ attempt: 2, state: 'approval' });

  await page.getByRole('link', { name: 'Work', exact: true }).click();
  await page.getByRole('region', { name: 'Waiting for you' }).getByRole('link').click();
  await page.getByRole('region', { name: 'Changed since the last request' }).waitFor();
  await press(page, 'Approve');
  box.drop({ [PLAN]: `${box.read(PLAN)}\nAlso delete old invoices.\n` });
  await press(page, 'Sign and approve');
  await page.getByText('Nothing was signed').waitFor();
  expect((await page.getByRole('alert').boundingBox())?.y).toBeGreaterThanOrEqual(0);
  const change = page.getByRole('region', { name: 'Changed since you last saw it' });
  expect(await change.locator('ins').last().innerText()).toBe('+Also delete old invoices.');
  expect(await page.getByRole('dialog').count()).toBe(0);
  expect(box.exists('memory/dispatch/billing.md')).toBe(false);

  await press(page, 'Approve');
  await press(page, 'Sign and approve');
  await shows(page, 'Dispatched');
  await page.locator('.moment', { hasText: 'dispatch' }).first().waitFor();
  expect(box.read('memory/dispatch/billing.md')).toContain(box.git('hash-object', PLAN));
  expect(box.git('status', '--porcelain')).toBe('');
  expect(faults).toEqual([]);
});

test('a project shows its calls live, and is retried, paused, resumed, redone and cancelled', async () => {
  const { box, page, faults } = await open({ kickoff: { phases: { meeting: 'manual' } } });
  const [hold, fail] = [join(box.base, 'hold-researcher'), join(box.base, 'fail-researcher')];
  for (const path of [hold, fail]) box.write(path);
  await start(page, 'Kickoff', 'Search the help centre', 'search');
  await page.locator('.badge.busy', { hasText: 'researcher' }).waitFor();
  fs.rmSync(hold);
  await shows(page, 'Blocked');
  expect(await page.getByRole('alert').innerText()).toContain('told to fail');
  fs.rmSync(fail);
  await press(page, 'Retry');
  await page.getByRole('button', { name: 'Meeting is written' }).waitFor();
  await press(page, 'Pause');
  await shows(page, 'Paused');
  await press(page, 'Resume');
  await shows(page, 'Waiting');
  await press(page, 'Redo a phase');
  await page.getByRole('combobox').selectOption('Research');
  await page.getByLabel('What should be different').fill('Count the searches.');
  await page.keyboard.press('Control+Enter');
  await expect.poll(() => callsOf(box).at(-1)?.prompt, { timeout: 60_000 }).toContain('Count the searches.');
  await press(page, 'Cancel');
  await press(page, 'Cancel it');
  await shows(page, 'Cancelled');

  await start(page, 'Kickoff', 'Another', 'search');
  expect(await page.getByRole('dialog').getByRole('alert').innerText()).toContain('search');
  await press(page, 'Back');
  await page.getByRole('link', { name: 'Operations' }).click();
  await page.getByText(`${callsOf(box).length} / 300`).waitFor();
  await press(page, 'Pause everything');
  await press(page, 'Resume everything');
  await page.getByRole('button', { name: 'Pause everything' }).waitFor();
  expect(faults).toEqual([]);
});

test('an idea is started and answered, and ends in a ranking and a brainstorm with its diagram', async () => {
  const wireframe = [{ current: ['[ list ]'], target: ['[ list ] [Export]'], hotspots: ['Where Export stands'] }];
  const box = await ideaBox({ framing: { wireframe } });
  const { page, faults } = await visit(box, (await serve(box)).address);
  await start(page, 'Idea', IDEA);
  await page.getByLabel('Your answer').waitFor();
  await page.keyboard.press('w');
  await page.getByRole('region', { name: 'Waiting for you' }).getByRole('link', { name: 'Question' }).click();
  await page.getByLabel('Your answer').fill('The totals match.');
  await press(page, 'Answer');
  await shows(page, 'Done');
  expect(await page.getByRole('region', { name: 'ICE ranking' }).innerText()).toContain('3.36');
  await page.getByRole('link', { name: 'Documents' }).click();
  await page.getByRole('img', { name: 'Diagram' }).first().scrollIntoViewIfNeeded();
  expect(await page.locator('.prose').innerText()).toContain('The totals match.');
  await press(page, 'Start a kickoff from BS-001');
  await page.getByRole('button', { name: 'Research is written' }).waitFor();
  expect(faults).toEqual([]);
});

test('a review is started, and its debate is shown when it ends', async () => {
  const { box, page, faults } = await open();
  await start(page, 'Review', 'Postgres or SQLite for the invoices?');
  await shows(page, 'Done');
  await page.getByRole('region', { name: 'Round 1' }).waitFor();
  expect((await box.status()).runs).toMatchObject([
    { kind: 'review', output: expect.stringContaining('memory/reviews/') },
  ]);
  expect(faults).toEqual([]);
});

test('without the token the page shows nothing but where to get it, and says so when its server is gone', async () => {
  const box = await sandbox();
  const served = await serve(box);
  const { page } = await visit(box, served.origin);
  expect(await page.getByRole('alert').innerText()).toContain('The token is missing or wrong.');
  await page.goto(served.address);
  await page.getByText('No projects yet').waitFor();
  await served.running.stop();
  expect(await page.getByRole('alert').innerText()).toContain('is lost');
});
