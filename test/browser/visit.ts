import fs from 'node:fs';
import { delimiter, join } from 'node:path';
import { type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { onTestFinished } from 'vitest';
import { PACKAGE, type Sandbox } from '../support/sandbox.js';

export interface Visit {
  readonly page: Page;
  /** Exceptions, violations of the CSP, and requests to any other origin. */
  readonly faults: string[];
}

function findChromium(): string {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const found = ['chromium', 'chromium-browser', 'google-chrome']
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find(fs.existsSync);
  if (!found) throw new Error('These tests need Chromium on the PATH: apt-get install chromium');
  return found;
}

/** Opens an address in a browser that has a scratch home, resolves no name, and closes when the test ends. */
export async function visit(box: Sandbox, address: string, options: BrowserContextOptions = {}): Promise<Visit> {
  const browser = await chromium.launch({
    executablePath: findChromium(),
    // Debian's launcher is a shell script that needs the usual programs.
    env: { HOME: box.env.HOME ?? '', PATH: '/usr/bin:/bin', LANG: 'C.UTF-8' },
    args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ locale: 'en-GB', viewport: { width: 1200, height: 800 }, ...options });
  const faults: string[] = [];
  page.setDefaultTimeout(30_000);
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => {
    if (/Content.Security|Trusted/i.test(message.text())) faults.push(message.text());
  });
  page.on('request', (request) => {
    if (!request.url().startsWith(`${new URL(address).origin}/`)) faults.push(request.url());
  });
  await page.goto(address);
  return { page, faults };
}

/** A provider that argues as one of the sample speaker's personas, and ends each sentence with `ending`. */
export function persona(name: string, ending = '(sample text)'): object {
  return { kind: 'command', command: ['node', join(PACKAGE, 'test/browser/persona.mjs'), name, ending] };
}
