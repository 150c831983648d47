import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import { Interrupted } from '../../src/core/speaker.js';
import type { TurnEvent } from '../../src/providers/panel.js';
import { type Bench, bench, failureOf, textOf, turn } from './bench.js';
import { gives, hangs, KEY, refuses, type Script, says, type Vendor, vendor, type Wiring } from './vendor.js';

/** Points a provider at a mock. A real model ignores the address. */
export type Wire = (url: string) => Wiring;

export async function wired(wire: Wire, script: Script, root?: string): Promise<Bench & Vendor> {
  const mock = await vendor(script);
  const { config, env } = wire(mock.url);
  return { ...mock, ...bench({ providers: { it: config } }, env, root) };
}

const choice = z.object({ queue: z.enum(['redis', 'postgres']) });
const schema = z.toJSONSchema(choice);
const QUESTION = 'What is the capital of France? Answer in one word.';
const ENDLESS = 'Write a very long story, with at least fifty chapters.';

/** What holds for every kind of provider, whatever model is behind it. */
export function speakerContract(wire: Wire, answer = /Paris/): void {
  test('it answers, and after a restart the answer is replayed without a call', async () => {
    const { open, providers } = await wired(wire, () => says('Paris'));
    const reply = await open().speaker.ask(turn(QUESTION));
    expect(textOf(reply)).toMatch(answer);
    expect(await open().speaker.ask(turn(QUESTION))).toEqual(reply);
    expect(providers.spending().calls).toBe(1);
  });

  test('a structured turn gives JSON that fits the schema, also when it was prepared', async () => {
    const { open } = await wired(wire, (request) => gives(request, { queue: 'redis' }));
    const { speaker } = open();
    const asked = turn('Choose a queue.', { schema });
    speaker.prepare?.(asked);
    expect(choice.safeParse(JSON.parse(textOf(await speaker.ask(asked)))).error).toBeUndefined();
  });

  test('a call that takes too long is a timeout, and the provider is not called again in that run', async () => {
    const { open, providers } = await wired(wire, hangs);
    const { speaker } = open();
    expect(failureOf(await speaker.ask(turn(ENDLESS, { timeoutSeconds: 0.05 }))).class).toBe('timeout');
    expect(failureOf(await speaker.ask(turn(QUESTION))).class).toBe('timeout');
    expect(providers.spending().calls).toBe(1);
  });

  test('an abort interrupts a call in flight', async () => {
    const { open } = await wired(wire, hangs);
    const stop = new AbortController();
    const onTurn = ({ type }: TurnEvent): unknown => type === 'started' && setTimeout(() => stop.abort(), 50);
    await expect(open({ signal: stop.signal, onTurn }).speaker.ask(turn(ENDLESS))).rejects.toBeInstanceOf(Interrupted);
  });
}

/** What holds for every kind that talks to a vendor's API, directly or through its CLI. */
export function vendorContract(wire: Wire): void {
  test('the model gets the system text and the whole prompt, in a fresh session, and tokens are counted', async () => {
    const { open, requests } = await wired(wire, () => says('답: "큐" \\ <b>\n둘째 줄'));
    const { speaker, spend } = open();
    await speaker.ask(turn('the-earlier-turn'));
    const prompt = `/help ${'결제 내역 '.repeat(12_000)}the-end`;
    expect(textOf(await speaker.ask(turn(prompt, { system: 'the-system-text' })))).toBe('답: "큐" \\ <b>\n둘째 줄');
    const shown = JSON.stringify(requests.at(-1));
    expect([prompt, 'the-system-text', 'the-earlier-turn'].map((part) => shown.includes(part))).toEqual([
      true,
      true,
      false,
    ]);
    expect(requests).toHaveLength(2);
    expect(spend()).toMatchObject({ calls: 2, inputTokens: 2000, outputTokens: 200 });
  });

  test('a 401 fails at once, with its cause and without the key', async () => {
    const { open, requests } = await wired(wire, () => refuses(401, `Incorrect API key provided: ${KEY}`));
    const { speaker } = open();
    const failure = failureOf(await speaker.ask(turn()));
    expect(failure).toMatchObject({ code: 'provider_auth', message: expect.stringContaining('401') });
    expect(JSON.stringify(failure)).not.toContain(KEY);
    expect(failureOf(await speaker.ask(turn('Again?')))).toEqual(failure);
    expect(requests).toHaveLength(1);
  });

  test('an exhausted quota fails at once and cools the provider down', async () => {
    const empty = 'Your credit balance is too low to access the API.';
    const { open, requests, providers } = await wired(wire, () => refuses(400, empty));
    expect(failureOf(await open().speaker.ask(turn())).class).toBe('resource_exhausted');
    expect(failureOf(await open({ run: 'later' }).speaker.ask(turn())).code).toBe('provider_cooling');
    expect(providers.health()).toMatchObject([{ provider: 'it', why: { code: 'provider_quota' } }]);
    expect(requests).toHaveLength(1);
  });

  test.each([429, 503])('after a %i it waits and asks again, as one call', async (status) => {
    const { open, providers } = await wired(wire, (_, index) => (index ? says('Now.') : refuses(status, 'Busy.', 1)));
    expect(textOf(await open().speaker.ask(turn()))).toBe('Now.');
    expect(providers.spending().calls).toBe(1);
  });

  test('a request that hangs is broken off when its turn is cancelled', async () => {
    const { open, requests } = await wired(wire, hangs);
    const stop = new AbortController();
    const reply = open().speaker.ask(turn('Well?', { signal: stop.signal }));
    await vi.waitFor(() => expect(requests).toHaveLength(1), 30_000);
    stop.abort();
    expect(failureOf(await reply).class).toBe('strategy_cancelled');
  });

  test('a schema that the API cannot enforce is left to the prompt', async () => {
    const enforced = (request: object): boolean => /postgres|json_schema/.test(JSON.stringify(request));
    const { open } = await wired(wire, (request) =>
      enforced(request) ? refuses(400, 'Invalid schema: maxLength is not permitted.') : says('{"queue":"redis"}'),
    );
    expect(textOf(await open().speaker.ask(turn('Choose.', { schema })))).toBe('{"queue":"redis"}');
  });
}
