import { setTimeout as sleep } from 'node:timers/promises';
import { chromium, errors, type Locator, type Page } from 'playwright-core';
import { messageOf } from '../core/problem.js';
import type { Outcome } from './driver.js';
import { setback } from './setbacks.js';

interface Chat {
  readonly url: string;
  readonly cdpUrl: string;
  readonly selectors: {
    readonly input: string;
    readonly send?: string;
    readonly answer: string;
    readonly busy?: string;
  };
  readonly settleSeconds: number;
}

interface Message {
  readonly text: string;
  readonly isJson: boolean;
}

/** For the browser to connect, the page to load and each control to appear. */
const STEP_MS = 20_000;
const POLL_MS = 200;

/** A page shows a code block without its fence but with a toolbar, so JSON is read from the block itself. */
async function textOf(answer: Locator, isJson: boolean): Promise<string> {
  for (const block of isJson ? ['pre code', 'pre'] : []) {
    const [only, second] = await answer.locator(block).allInnerTexts();
    if (only !== undefined && second === undefined) return only;
  }
  return (await answer.allInnerTexts()).join('');
}

/** Ends when an answer stands still, or the page is closed. */
async function awaitAnswer(
  page: Page,
  { selectors, settleSeconds }: Chat,
  known: number,
  isJson: boolean,
): Promise<string> {
  const answers = page.locator(selectors.answer);
  const busy = selectors.busy === undefined ? undefined : page.locator(selectors.busy).locator('visible=true');
  let [shown, since] = ['', 0];
  for (; ; await sleep(POLL_MS)) {
    const text = (await answers.count()) > known ? await textOf(answers.last(), isJson) : '';
    if (text !== shown || (await busy?.count())) [shown, since] = [text, performance.now()];
    else if (text.trim() && performance.now() - since >= settleSeconds * 1000) return text;
  }
}

async function converse(name: string, page: Page, chat: Chat, { text, isJson }: Message): Promise<Outcome> {
  const { url, selectors } = chat;
  let step = 'url';
  try {
    await page.goto(url, { waitUntil: 'domcontentloaded' });
    step = 'selectors.input';
    const input = page.locator(selectors.input).locator('visible=true').first();
    await input.waitFor();
    // A page that sends the visitor on, as to a login, has other people's fields.
    const [asked, reached] = [url, page.url()].map((address) => new URL(address).origin);
    if (asked !== reached) {
      const remedy = `Log in to it in that browser, or correct providers.${name}.url.`;
      return setback('execution_error', 'provider_auth', `The page of ${name} went on to ${reached}.`, remedy, 'out');
    }
    await input.fill(text);
    step = 'selectors.answer';
    const known = await page.locator(selectors.answer).count();
    step = 'selectors.busy';
    if (selectors.busy) await page.locator(selectors.busy).count();
    step = 'selectors.send';
    await (selectors.send
      ? page.locator(selectors.send).locator('visible=true').first().click()
      : input.press('Enter'));
    step = 'selectors.answer';
    return { text: await awaitAnswer(page, chat, known, isJson) };
  } catch (error) {
    const cause = error instanceof errors.TimeoutError ? 'it did not appear' : messageOf(error).split('\n', 1)[0];
    const remedy = `Check that the browser is logged in at ${url}, and that providers.${name}.${step} fits the page.`;
    return setback('execution_error', 'page_unusable', `${name} failed at ${step}: ${cause}`, remedy, 'out');
  }
}

/** One turn in a tab of its own, which makes it a fresh session. The user's tabs and the browser stay as they are. */
export async function chat(name: string, config: Chat, message: Message, signal: AbortSignal): Promise<Outcome> {
  const browser = await chromium.connectOverCDP(config.cdpUrl, { noDefaults: true, timeout: STEP_MS });
  let page: Page | undefined;
  const close = async (): Promise<void> => page?.close().catch(() => undefined);
  try {
    const context = browser.contexts()[0] ?? (await browser.newContext());
    // Without a listener, Playwright answers every dialog, also those in the user's own tabs.
    context.on('dialog', (dialog) => {
      if (dialog.page() === page) void dialog.dismiss().catch(() => undefined);
    });
    page = await context.newPage();
    page.setDefaultTimeout(STEP_MS);
    signal.addEventListener('abort', close);
    signal.throwIfAborted();
    return await converse(name, page, config, message);
  } finally {
    signal.removeEventListener('abort', close);
    await close();
    // Over CDP this only disconnects.
    await browser.close();
  }
}
