import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { fill, type Schema } from './speakers.js';

interface ChatRequest {
  readonly model: string;
  readonly messages: readonly { readonly content: string }[];
  readonly response_format?: { readonly json_schema?: { readonly schema: Schema } };
}

export interface ModelServer {
  /** Each request's model and whole prompt, in order of arrival. */
  readonly calls: { model: string; prompt: string }[];
  /** An `openai-compatible` provider for this server. */
  provider(model: string, more?: object): object;
  close(): void;
}

/** A chat server on loopback that answers any schema after a delay. */
export async function modelServer(delayMs: number): Promise<ModelServer> {
  const calls: ModelServer['calls'] = [];
  const server = createServer(async (request, response) => {
    const body = (await json(request).catch(() => undefined)) as ChatRequest | undefined;
    if (!body) return;
    const number = calls.push({ model: body.model, prompt: body.messages.map(({ content }) => content).join('\n') });
    const schema = body.response_format?.json_schema?.schema;
    const text = (key: string): string => `A ${key} from call ${number}.`;
    const message = { role: 'assistant', content: schema ? JSON.stringify(fill(schema, { text })) : text('reply') };
    await sleep(delayMs);
    response.setHeader('content-type', 'application/json');
    const usage = { prompt_tokens: 100, completion_tokens: 20 };
    response.end(JSON.stringify({ choices: [{ index: 0, message, finish_reason: 'stop' }], usage }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return {
    calls,
    provider: (model, more) => ({ kind: 'openai-compatible', baseUrl, model, ...more }),
    close: () => server.close().closeAllConnections(),
  };
}
