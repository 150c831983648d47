import { once } from 'node:events';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { detectProviders, ollamaAddress } from '../../src/providers/detect.js';
import { retryAfter } from '../../src/providers/http.js';
import { providerSchema } from '../../src/providers/schema.js';
import { refused } from '../../src/providers/setbacks.js';
import { type Bench, bench, failureOf, scratch, textOf, turn } from './bench.js';
import { KEY, refuses, says, vendor } from './vendor.js';

async function serve(listener: RequestListener): Promise<string> {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

function at(url: string, settings: object = {}, budget: object = {}): Bench {
  const it = { kind: 'openai-compatible', baseUrl: `${url}/v1`, model: 'any', ...settings };
  return bench({ providers: { it }, budget }, { PASS: KEY });
}

test('a wait longer than the timeout is not sat out: the provider cools down for that long', async () => {
  const { url, requests } = await vendor(() => refuses(429, 'Slow down.', 3600));
  const { open, providers } = at(url);
  expect(failureOf(await open().speaker.ask(turn())).class).toBe('rate_limited');
  expect(requests).toHaveLength(1);
  expect(((providers.health()[0]?.until ?? 0) - Date.now()) / 3_600_000).toBeCloseTo(1, 1);
});

test('retries end after three', async () => {
  let requests = 0;
  const url = await serve((_, response) => {
    requests++;
    response.writeHead(503, { 'retry-after': '0' }).end();
  });
  expect(failureOf(await at(url).open().speaker.ask(turn())).class).toBe('capacity_exhausted');
  expect(requests).toBe(4);
});

test('Retry-After is read as seconds, milliseconds, a date, or from the body', () => {
  expect(retryAfter({ 'retry-after': '7' })).toBe(7000);
  expect(retryAfter({ 'retry-after': '7', 'retry-after-ms': '20' })).toBe(20);
  expect(retryAfter({ 'retry-after': new Date(Date.now() + 600_000).toUTCString() })).toBeGreaterThan(500_000);
  expect(retryAfter({}, '{"retryDelay": "1.5s"}')).toBe(1500);
  expect([retryAfter({ 'retry-after': 'soon' }), retryAfter()]).toEqual([undefined, undefined]);
});

test.each([
  [{ status: 429, said: 'You exceeded your current quota.' }, 'provider_quota'],
  [{ status: 429, said: 'You exceeded your current quota.', waitMs: 9000 }, 'provider_rate_limited'],
  [{ status: 429, said: 'Quota exceeded.', body: 'GenerateRequestsPerDayPerProject', waitMs: 9000 }, 'provider_quota'],
  [{ said: "You've hit your usage limit." }, 'provider_quota'],
  [{ status: 400, said: 'API key not valid.' }, 'provider_auth'],
  [{ status: 529, said: 'Overloaded' }, 'provider_unavailable'],
  [{ status: 404, said: 'No such model.' }, 'provider_error'],
  [{ said: 'connect ECONNREFUSED' }, 'provider_unreachable'],
])('%j is %s', (refusal, code) => {
  expect(refused('it', refusal, 'Log in.').failure.code).toBe(code);
});

test('a key that is not set fails by its name, and nothing is sent or counted', async () => {
  const { url, requests } = await vendor(() => says('Hello.'));
  const { open, providers } = at(url, { apiKeyEnv: 'ABSENT' });
  expect(failureOf(await open().speaker.ask(turn())).message).toContain('ABSENT is not set');
  expect([requests.length, providers.spending().calls]).toEqual([0, 0]);
});

test('the key never shows in an answer, and never follows a redirect', async () => {
  const { url, requests } = await vendor(() => says(`Your key is ${KEY}.`));
  const moved = await serve((request, response) => response.writeHead(307, { location: url + request.url }).end());
  expect(failureOf(await at(moved, { apiKeyEnv: 'PASS' }).open().speaker.ask(turn())).message).toContain('307');
  expect(requests).toEqual([]);
  expect(textOf(await at(url, { apiKeyEnv: 'PASS' }).open().speaker.ask(turn()))).toBe('Your key is [REDACTED].');
});

test('an endless reply is refused at the limit, and a page that is not JSON is a failure', async () => {
  const endless = await serve((_, response) => {
    const more = (): unknown => response.write(Buffer.alloc(2 ** 20, 'x'));
    response.on('drain', more);
    more();
  });
  expect(failureOf(await at(endless).open().speaker.ask(turn())).code).toBe('answer_too_large');
  const page = await serve((_, response) => response.end('<html>'));
  expect(failureOf(await at(page).open().speaker.ask(turn())).code).toBe('provider_error');
});

test('prose that broke off at the token limit is no answer', async () => {
  const { url } = await vendor(() => ({ content: 'The plan is to', finishReason: 'length' }));
  expect(failureOf(await at(url).open().speaker.ask(turn())).code).toBe('answer_cut');
});

test('a price turns tokens into dollars, and calls in flight hold their share of the budget', async () => {
  const { url, requests } = await vendor(() => says('Yes.'));
  // Each call reserves about $2 and costs $1.10.
  const { open, providers } = at(url, { price: { input: 1000, output: 1000 } }, { usdPerDay: 5 });
  const { speaker } = open();
  const results = await Promise.allSettled(['a', 'b', 'c'].map((prompt) => speaker.ask(turn(prompt))));
  expect(results).toMatchObject([
    { value: { usage: { usd: 1.1 } } },
    {},
    { reason: { reason: { code: 'budget_day' } } },
  ]);
  expect((await speaker.ask(turn('c'))).ok).toBe(true);
  await expect(open({ run: 'next' }).speaker.ask(turn('d'))).rejects.toThrow('$5');
  expect([requests.length, providers.spending().usd]).toEqual([3, 3.3]);
});

test('time in the queue is not part of the timeout', async () => {
  let release = (): void => {};
  const held = new Promise<void>((resolve) => {
    release = resolve;
  });
  const { url, requests } = await vendor((_, index) => (index ? says('Second.') : held.then(() => says('First.'))));
  const { speaker } = at(url, { concurrency: 1 }).open();
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const replies = Promise.all([speaker.ask(turn('a', { timeoutSeconds: 9000 })), speaker.ask(turn('b'))]);
  await vi.waitFor(() => expect(requests).toHaveLength(1), 30_000);
  vi.advanceTimersByTime(600_000);
  expect(requests).toHaveLength(1);
  release();
  expect((await replies).map(textOf)).toEqual(['First.', 'Second.']);
});

test('detection finds CLIs without running them, keys by their names, and a chat model in Ollama', async () => {
  const bin = scratch();
  writeFileSync(join(bin, 'codex'), `#!/bin/sh\n: > ${bin}/ran`, { mode: 0o755 });
  writeFileSync(join(bin, 'gemini'), 'not executable');
  mkdirSync(join(bin, 'claude'));
  const models = [{ name: 'nomic-embed-text' }, { name: 'big:cloud', remote_host: 'x' }, { name: 'qwen3:8b' }];
  const OLLAMA_HOST = await serve((_, response) => response.end(JSON.stringify({ models })));
  const found = await detectProviders({ PATH: bin, OLLAMA_HOST, GOOGLE_API_KEY: KEY, OPENAI_API_KEY: ' ' });
  expect(found.map(({ config }) => providerSchema.parse(config))).toMatchObject([
    { kind: 'codex' },
    { kind: 'google', apiKeyEnv: 'GOOGLE_API_KEY' },
    { kind: 'openai-compatible', baseUrl: `${OLLAMA_HOST}/v1`, model: 'qwen3:8b' },
  ]);
  expect(JSON.stringify(found)).not.toContain(KEY);
  expect(readdirSync(bin)).not.toContain('ran');
});

test('an Ollama that never answers is not listed', async () => {
  expect(await detectProviders({ OLLAMA_HOST: await serve(() => {}) })).toEqual([]);
});

test.each([
  [undefined, 'http://127.0.0.1:11434'],
  ['0.0.0.0', 'http://127.0.0.1:11434'],
  [':8080', 'http://127.0.0.1:8080'],
  ['box:80', 'http://box'],
  ['[::1]', 'http://[::1]:11434'],
  ['https://example.com/ollama/', 'https://example.com/ollama'],
])('OLLAMA_HOST=%s means %s', (host, address) => {
  expect(ollamaAddress(host)).toBe(address);
});

test('a key or password written into the configuration is refused without being repeated', () => {
  for (const wrong of [{ apiKeyEnv: KEY }, { baseUrl: `https://me:${KEY}@example.com` }]) {
    const { error } = providerSchema.safeParse({ kind: 'openai', model: 'any', ...wrong });
    expect(error?.issues.map(({ message }) => message.includes(KEY))).toEqual([false]);
  }
});
