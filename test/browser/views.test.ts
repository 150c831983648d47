import fs from 'node:fs';
import { join } from 'node:path';
import type { BrowserContextOptions } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import * as papers from '../support/papers.js';
import { Sandbox } from '../support/sandbox.js';
import { type Served, serve } from '../web/served.js';
import { persona, visit } from './visit.js';

/** With SCREENSHOTS=<folder>, each view is saved there. docs/images/page.png is light-work.png. */
const { SCREENSHOTS } = process.env;
const KOREAN = '결제-내역';
const DIAGRAM = '\n```mermaid\nflowchart LR\n  A[결제 내역] --> B[CSV 변환] --> C[다운로드]\n```\n';
const KOREAN_PLAN = `---\nproject: ${KOREAN}\n---\n\n# 계획서\n\n## 목표\n\n고객이 한 해의 결제 내역을 파일 하나로 내려받습니다.\n${DIAGRAM}\n## 범위\n\n| 포함 | 제외 |\n| --- | --- |\n| 카드 결제 | 환불 내역 |\n\n## 결정 사항\n\n1. 제목부터 색인합니다 (미팅 합의 #1).\n\n## 위임 계획\n\n- 결제팀: 내보내기 API\n`;

const box = new Sandbox();
let served: Served;
afterAll(() => box.dispose());
beforeAll(async () => {
  fs.renameSync(box.root, (box.root = join(box.base, 'shop')));
  await box.init({
    providers: Object.fromEntries(['product', 'design', 'engineering'].map((name) => [name, persona(name)])),
    kickoff: { phases: { research: 'manual', meeting: 'manual', documents: 'manual' } },
    schedules: [{ name: 'weekly', cron: '0 9 * * 1', timezone: 'Asia/Seoul', idea: 'What should we build next?' }],
  });
  box.drop({
    ...papers.wholeKickoff('help-search'),
    ...papers.wholeKickoff('audit-log'),
    ...papers.request('audit-log', 'Keep an audit log of administrator actions'),
    ...papers.wholeKickoff(KOREAN),
    ...papers.request(KOREAN, '한 해의 결제 내역을 CSV로 내보내기'),
    [`memory/plans/${KOREAN}/plan.md`]: KOREAN_PLAN,
    [`memory/kickoff/${KOREAN}/advice.md`]: '- 가장 큰 계정으로 내보내기 시간을 먼저 재어 보세요.\n',
    ...papers.request('single-sign-on', 'Single sign-on for team accounts'),
    ...papers.research('single-sign-on'),
    ...papers.markers('single-sign-on', 0),
    ...papers.request('usage-alerts', 'Warn customers before they reach a usage limit'),
  });
  await box.kickoff('run', '--once');
  await box.kickoff('approve', 'audit-log', '--yes');
  await box.kickoff('pause', 'usage-alerts');
  await box.kickoff('reject', KOREAN, '--reason', '환불도 포함해 주세요.', '--yes');
  box.drop({
    [`memory/plans/${KOREAN}/plan.md`]: KOREAN_PLAN.replace('카드 결제 | 환불 내역', '카드 결제와 환불 | 세금계산서'),
  });
  await box.kickoff('done', KOREAN, '2');
  await box.kickoff('debate', 'How should customers export a year of invoices as CSV?', '--rounds', '3');
  await box.daemon();
  served = await serve(box);
});

const LOOKS: Record<string, BrowserContextOptions> = {
  light: { viewport: { width: 1120, height: 800 } },
  dark: { colorScheme: 'dark' },
  phone: { viewport: { width: 360, height: 740 }, isMobile: true },
  korean: { locale: 'ko-KR' },
};

test.each(Object.keys(LOOKS))('every view is drawn without a fault and fits the screen: %s', async (look) => {
  const { page, faults } = await visit(box, served.address, LOOKS[look]);
  const run = (await box.status()).runs[0]?.run;
  const views = {
    work: ['', '.entry .phases'],
    documents: ['work?name=help-search', '.prose a.cite.link'],
    approval: [`work?name=${KOREAN}&tab=approval`, 'figure img:visible'],
    timeline: [`work?name=${KOREAN}&tab=timeline`, '.moment'],
    debate: [`work?name=${run}`, '.turned'],
    operations: ['operations', '.bar'],
    start: ['', 'dialog textarea'],
  };
  for (const [view, [route, sign = '']] of Object.entries(views)) {
    await page.goto(`${served.origin}/#/${route}`);
    if (view === 'start') await page.keyboard.press('n');
    await page.locator(sign).first().waitFor();
    if (SCREENSHOTS)
      await page.screenshot({ path: join(SCREENSHOTS, `${look}-${view}.png`), fullPage: view !== 'start' });
    expect(await page.evaluate('document.documentElement.scrollWidth'), view).toBeLessThanOrEqual(
      page.viewportSize()?.width ?? 0,
    );
  }
  expect(await page.getAttribute('html', 'data-theme')).toBe(look === 'dark' ? 'dark' : 'light');
  expect(await page.locator('main h2').first().innerText()).toContain(
    look === 'korean' ? '나를 기다리는 일' : 'Waiting for you',
  );
  expect(faults).toEqual([]);
});

test('the keyboard alone finds a project by half a Korean syllable, and follows a citation', async () => {
  const { page } = await visit(box, served.address);
  await page.locator('.entry').first().waitFor();
  await page.keyboard.press('/');
  await page.keyboard.insertText('겨');
  await expect.poll(() => page.locator('.entry').count()).toBe(1);
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('Enter');
  await page.getByRole('link', { name: /합의 #1/ }).press('Enter');
  expect(await page.locator('dialog .cited').innerText()).toBe('Index titles first.');
  await page.keyboard.press('Escape');
  await expect.poll(() => page.locator(':focus').innerText()).toContain('합의 #1');
});

test('a debate shows its speakers side by side, who changed their mind, and the dissent', async () => {
  const { page } = await visit(box, served.address);
  await page.getByRole('link', { name: /How should customers/ }).click();
  const speeches = page.getByRole('region', { name: 'Round 3' }).getByRole('article');
  await speeches.first().waitFor();
  const tops = await Promise.all((await speeches.all()).map(async (speech) => (await speech.boundingBox())?.y));
  expect(tops).toEqual([tops[0], tops[0], tops[0]]);
  expect(await speeches.filter({ hasText: 'Changed their mind' }).locator('h3').allInnerTexts()).toEqual([
    expect.stringContaining('design'),
  ]);
  expect(await speeches.first().locator('footer').innerText()).toMatch(/\d s/);
  expect(await page.getByRole('region', { name: 'Dissent' }).innerText()).toContain('sent by email');
  expect(await page.getByRole('region', { name: 'ICE ranking' }).locator('.bar').count()).toBeGreaterThan(0);
});
