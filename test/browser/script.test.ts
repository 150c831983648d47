import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Page } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { sandbox } from '../support/fixtures.js';
import { PLAN, request, wholeKickoff } from '../support/papers.js';
import { serve } from '../web/served.js';
import { persona, visit } from './visit.js';

const RUN = 'window.ran=1';

/** A server of the test's own, which nothing may ask for anything. */
async function tripwire(): Promise<{ url: string; asked: unknown[] }> {
  const asked: unknown[] = [];
  const server = createServer(({ url }, response) => response.end(String(asked.push(url))));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/x`, asked };
}

const markup = (url: string): string => `<script>${RUN}</script><img src=${url} onerror=${RUN}>`;

async function expectInert(page: Page): Promise<void> {
  await page.locator('main').getByText(`<script>${RUN}</script>`).last().waitFor({ state: 'attached' });
  const live =
    'script, iframe, style, link, object, svg, [onerror], [onload], [href^="javascript"], img:not(figure img)';
  expect(await page.locator('main').locator(live).count()).toBe(0);
  expect(await page.evaluate('window.ran')).toBeUndefined();
}

test('script in a topic, a document or a diagram does not run, and nothing in them is fetched', async () => {
  const { url, asked } = await tripwire();
  const box = await sandbox();
  const plan = [
    PLAN,
    markup(url),
    `<iframe src="${url}"></iframe><svg onload="${RUN}"></svg><style>@import "${url}";</style>`,
    `![picture](${url}) [press](javascript:${RUN})`,
    `\`\`\`mermaid\n%%{init: {"securityLevel": "loose"}}%%\nflowchart LR\n  A["${markup(url)}"] --> B@{ img: "${url}" }\n  click A "javascript:${RUN}"\n\`\`\``,
    `\`\`\`mermaid\n${markup(url)}\n\`\`\``,
  ].join('\n\n');
  box.drop({ ...wholeKickoff('search'), ...request('search', markup(url)), 'memory/plans/search/plan.md': plan });
  await box.kickoff('run', '--once');
  const { page, faults } = await visit(box, (await serve(box)).address);
  await expectInert(page);
  await page.getByRole('link', { name: 'Read and decide' }).click();
  await page.getByRole('img', { name: 'Diagram' }).click();
  await page.getByText('The diagram cannot be drawn').waitFor();
  await expectInert(page);
  expect([asked, faults]).toEqual([[], []]);

  // Each wall holds alone: here the server's escaping is taken away, and then the sanitiser too.
  const html = `${markup(url)}<p>let through</p>`;
  await page.route('**/api/file*', (route) => route.fulfill({ json: { path: 'memory/x.md', text: '', html } }));
  await page.getByRole('link', { name: 'Documents' }).click();
  await page.getByText('let through').waitFor();
  await expectInert(page);
  await expect(page.evaluate(`document.body.innerHTML = ${JSON.stringify(html)}`)).rejects.toThrow('TrustedHTML');
  expect(asked).toEqual([]);
});

test("script in a model's answer does not run, in the debate or in its transcript", async () => {
  const { url, asked } = await tripwire();
  const ending = `${markup(url)} ![](${url})`;
  const box = await sandbox({ providers: { one: persona('product', ending), two: persona('design', ending) } });
  await box.kickoff('debate', 'Export a year of invoices as CSV?');
  const { page, faults } = await visit(box, (await serve(box)).address);
  await page.locator('.entry').click();
  await page.getByRole('region', { name: 'Round 2' }).waitFor();
  await expectInert(page);
  await page.getByRole('link', { name: 'Documents' }).click();
  await page.locator('.prose').waitFor();
  await expectInert(page);
  expect([asked, faults]).toEqual([[], []]);
});
