import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import type { Reply, Turn } from '../../src/core/speaker.js';
import { connect, withSpeakers } from '../mcp/client.js';
import { bench } from '../providers/bench.js';
import { type ChatSite, serveChat, startChromium, type UsersBrowser } from './chat-site.js';

let site: ChatSite;
let chromium: UsersBrowser;
const SELECTORS = { input: '#box', send: '#send', answer: '.bot', busy: '#stop' };

beforeAll(async () => {
  site = await serveChat();
  chromium = await startChromium(`${site.url}mine`);
});
afterAll(async () => {
  await chromium?.close();
  site?.close();
});
beforeEach(() => {
  site.prompts.length = 0;
  site.answer = () => 'Hello.';
});

function provider(settings: object = {}): object {
  const { cdpUrl } = chromium;
  return { kind: 'browser', url: site.url, cdpUrl, selectors: SELECTORS, settleSeconds: 0.3, ...settings };
}

function ask(settings: object, turn: Partial<Turn> = {}): Promise<Reply> {
  const { speaker } = bench({ providers: { chat: provider(settings) } }).open();
  return speaker.ask({ role: 'debater_r1', system: '', prompt: 'Hi', timeoutSeconds: 60, ...turn });
}

describe('the browser kind', () => {
  it("sends the prompt whole, waits out a pause in the answer, and leaves only the user's tab", async () => {
    site.answer = () => '안녕하세요, <b>world</b>.';
    const reply = await ask({ url: `${site.url}#1500` }, { system: 'Be brief.', prompt: '첫 줄\n<i>second</i>' });
    expect(reply).toMatchObject({ ok: true, text: '안녕하세요, <b>world</b>.' });
    expect(site.prompts.map((prompt) => prompt.split(/\n+/))).toEqual([['Be brief.', '첫 줄', '<i>second</i>']]);
    expect(await chromium.tabs()).toEqual([`${site.url}mine`]);
  });

  it("presses Enter without a button, and reads JSON without the code block's toolbar", async () => {
    site.answer = () => '{"status": "ok"}';
    const reply = await ask({ selectors: { input: '#box', answer: '.bot' } }, { schema: { type: 'object' } });
    expect(reply).toMatchObject({ ok: true, text: '{"status": "ok"}' });
  });

  it('times out rather than take the greeting for an answer, and closes its tab', async () => {
    site.answer = () => undefined;
    const reply = await ask({ selectors: { input: '#box', answer: '.bot' } }, { timeoutSeconds: 5 });
    expect(reply).toMatchObject({ ok: false, failure: { class: 'timeout' } });
    expect(await chromium.tabs()).toEqual([`${site.url}mine`]);
  });

  it('types nothing into a page that it was sent on to', async () => {
    expect(await ask({ url: `${site.url}locked` })).toMatchObject({ ok: false, failure: { code: 'provider_auth' } });
    expect(site.prompts).toEqual([]);
  });

  it('names a selector that is at fault before it sends anything', async () => {
    for (const key of ['input', 'answer', 'busy']) {
      const reply = await ask({ selectors: { ...SELECTORS, [key]: 'div[' } });
      expect(reply).toMatchObject({ failure: { remedy: expect.stringContaining(`providers.chat.selectors.${key}`) } });
    }
    expect(site.prompts).toEqual([]);
  });

  it('speaks in a deliberation of the built command, and is left out where no browser listens', async () => {
    site.answer = (prompt) => {
      const votes = Object.fromEntries((prompt.match(/\bC\d+\b/g) ?? []).map((id) => [id, 'agree']));
      return JSON.stringify({
        ...{ votes, objections: [], duplicates: [], changed_because: '' },
        ...{ position: 'Use Postgres, says the page.', reasons: ['Joins.', 'Transactions.'] },
        ...{ claims: [{ text: 'Use Postgres.', evidence: '' }], risks: [{ text: 'Sharding.', severity: 'low' }] },
        ...{ alternatives: 'Weaker.', common_ground: 'Managed.' },
      });
    };
    const providers = { chat: provider(), closed: provider({ cdpUrl: site.url }) };
    const box = await withSpeakers(['sample'], { providers });
    const agent = await connect(box);
    const started = await agent.call('deliberation_start', { topic: 'Postgres or MongoDB', rounds: 2 });
    expect(started).toMatchObject({ speakers: ['sample', 'chat'], left_out: [{ speaker: 'closed' }] });
    const result = await agent.call('deliberation_synthesize');
    expect(result.completeness).toBe('complete');
    expect(box.git('show', `HEAD:${result.output}`)).toContain('Use Postgres, says the page.');
    expect(site.prompts).toHaveLength(2);
  });

  it('says so when no browser listens', async () => {
    const reply = await ask({ cdpUrl: site.url });
    expect(reply).toMatchObject({ failure: { message: expect.stringContaining('no browser listens') } });
  });
});
