import { expect, test } from 'vitest';
import { sandbox } from '../support/fixtures.js';
import { request, wholeKickoff } from '../support/papers.js';
import { until } from '../support/sandbox.js';
import { serve } from '../web/served.js';
import { visit } from './visit.js';

/** The median of some tries, in milliseconds. The figures are printed, never asserted. */
async function timed(act: () => Promise<unknown>, tries = 1): Promise<number> {
  const times: number[] = [];
  while (times.length < tries) {
    const start = performance.now();
    await act();
    times.push(Math.round(performance.now() - start));
  }
  return times.sort((a, b) => a - b)[tries >> 1] ?? 0;
}

test.each([100, 1000])('among %i projects one is found, read and approved', async (count) => {
  const box = await sandbox();
  // Every tenth waits for approval.
  for (let n = 1; n <= count; n++) box.drop(n % 10 === 0 ? wholeKickoff(`p${n}`) : request(`p${n}`, `Topic ${n}`));
  await box.kickoff('run', '--once');
  await box.daemon();
  const { address, ask } = await serve(box);
  const name = `p${count}`;
  const api = async (path: string, body?: object): Promise<void> => expect((await ask(path, body)).status).toBe(200);
  const figures: Record<string, number> = { 'first reading': await timed(() => api('/healthz')) };
  const { page, faults } = await visit(box, address);
  const listed = (): Promise<void> => page.getByRole('button', { name: `All ${count}` }).waitFor();
  await listed();
  expect(await page.locator('.entry').count()).toBe(50);

  figures['page load'] = await timed(() => page.reload().then(listed), 5);
  figures['/metrics'] = await timed(() => api('/metrics'), 5);
  figures['/api/detail'] = await timed(() => api(`/api/detail?name=${name}`), 5);
  figures['/api/file'] = await timed(() => api(`/api/file?path=memory/plans/${name}/plan.md`), 5);
  figures['/api/ballot'] = await timed(() => api('/api/ballot', { name }), 5);
  figures.search = await timed(async () => {
    await page.getByRole('searchbox').fill(name);
    await page.getByRole('button', { name: 'All 1', exact: true }).waitFor();
  });
  await page.locator('.entry').click();
  await page.getByRole('link', { name: 'Read and decide' }).click();
  await page.getByRole('button', { name: 'Approve' }).click();
  figures['approval to dispatched'] = await timed(async () => {
    await page.getByRole('button', { name: 'Sign and approve' }).click();
    await until(async () => (await page.locator('.heading h1 + p').innerText()).includes('Dispatched'));
  });
  console.log(`${count} projects, in ms:`, figures);
  expect(faults).toEqual([]);
});
