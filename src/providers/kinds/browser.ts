import { createRequire } from 'node:module';
import * as z from 'zod';
import type { Problem } from '../../core/problem.js';
import { sketch } from '../../debate/shape.js';
import { defineKind, sharedSettings } from '../driver.js';
import { missingProgram } from '../setbacks.js';

const address = z.url({ protocol: /^https?$/, error: 'expected an address that starts with http:// or https://' });
const selector = z.string().trim().min(1);

const schema = z.strictObject({
  kind: z.literal('browser'),
  url: address.describe('The page that opens an empty chat.'),
  cdpUrl: address.default('http://127.0.0.1:9222').describe('Where the browser listens: its --remote-debugging-port.'),
  selectors: z.strictObject({
    input: selector.describe('The field that takes the prompt.'),
    send: selector.optional().describe('The button that sends it; without one, Enter is pressed.'),
    answer: selector.describe("Each of the model's messages, and none of the user's."),
    busy: selector.optional().describe('Something that is visible while the model writes, such as a stop button.'),
  }),
  settleSeconds: z.number().positive().max(600).default(3).describe('How long a finished answer stays unchanged.'),
  ...sharedSettings,
});

const PRESENCE_MS = 2000;

/** Looks beside kickoffd, never in the watched repository: anyone who can push can put code there. */
function hasPlaywright(): boolean {
  try {
    return Boolean(createRequire(import.meta.url).resolve('playwright-core'));
  } catch {
    return false;
  }
}

async function isListening(cdpUrl: string): Promise<boolean> {
  const { boundedFetch } = await import('../http.js');
  const version = `${cdpUrl.replace(/\/$/, '')}/json/version`;
  return boundedFetch(version, { signal: AbortSignal.timeout(PRESENCE_MS) })
    .then(async (response) => 'webSocketDebuggerUrl' in ((await response.json()) as object))
    .catch(() => false);
}

/** A chat page in the user's own, running Chromium, with the user's own login. */
export const browser = defineKind(schema, (config, { name }) => {
  async function check(): Promise<Problem | undefined> {
    if (!hasPlaywright()) {
      const remedy = 'Install it beside kickoffd: "npm install --global playwright-core".';
      return missingProgram(name, 'playwright-core is not installed.', remedy).failure;
    }
    if (await isListening(config.cdpUrl)) return undefined;
    const remedy = `Start Chromium with --remote-debugging-port and --user-data-dir, or correct providers.${name}.cdpUrl.`;
    return missingProgram(name, `no browser listens at ${config.cdpUrl}.`, remedy).failure;
  }

  return {
    // Chat pages take far shorter messages than the models behind them would.
    contextTokens: 16_000,
    concurrency: 1,
    free: true,
    check,
    async ready() {
      const fault = await check();
      return fault && { failure: { ...fault, class: 'binary_or_transport' }, next: 'out' };
    },
    async call({ system, prompt, schema: shape }, signal) {
      const { chat } = await import('../chat-page.js');
      // A page enforces no schema, so it is shown one unless the prompt has its outline.
      const form = shape && !prompt.includes(sketch(shape)) && JSON.stringify(shape);
      const text = [system, prompt, form].filter(Boolean).join('\n\n');
      return chat(name, config, { text, isJson: shape !== undefined }, signal);
    },
  };
});
