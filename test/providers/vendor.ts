import { type ChatCompletionRequest, type FixtureResponse, LLMock } from '@copilotkit/aimock';
import { onTestFinished } from 'vitest';

export const KEY = 'mock-key-0123456789';

export type Request = ChatCompletionRequest;
export type Script = (request: Request, index: number) => FixtureResponse | Promise<FixtureResponse>;

export interface Vendor {
  readonly url: string;
  readonly requests: Request[];
  /** Everything that any model was shown. */
  shown(): string;
}

const usage = {
  ...{ prompt_tokens: 1000, input_tokens: 1000, promptTokenCount: 1000 },
  ...{ completion_tokens: 100, output_tokens: 100, candidatesTokenCount: 100 },
};

export function says(content: string): FixtureResponse {
  return { content, usage };
}

export function uses(name: string, input: unknown): FixtureResponse {
  return { toolCalls: [{ name, arguments: JSON.stringify(input) }], usage };
}

/** JSON as the request wants it: as text, or through the tool that Anthropic's clients offer for it. */
export function gives(request: Request, value: unknown): FixtureResponse {
  const tool = request.tools?.find(({ function: { name } }) => ['StructuredOutput', 'json'].includes(name));
  if (!tool) return says(JSON.stringify(value));
  return request.messages.some(({ role }) => role === 'tool') ? says('Done.') : uses(tool.function.name, value);
}

export function refuses(status: number, message: string, retryAfter?: number): FixtureResponse {
  return { status, error: { message, type: 'api_error' }, retryAfter };
}

export const hangs: Script = () => new Promise(() => {});

/** All vendors' APIs on a loopback port, until the test ends. */
export async function vendor(script: Script): Promise<Vendor> {
  const mock = new LLMock({ port: 0, host: '127.0.0.1', chunkSize: 4096 });
  const requests: Request[] = [];
  let release = (_: FixtureResponse): void => {};
  const ended = new Promise<FixtureResponse>((resolve) => {
    release = resolve;
  });
  mock.addFixture({
    match: {},
    response: (request) => Promise.race([script(request, requests.push(request) - 1), ended]),
  });
  const url = await mock.start();
  onTestFinished(() => {
    release(says('Too late.'));
    return mock.stop();
  });
  return { url, requests, shown: () => JSON.stringify(requests) };
}

export interface Wiring {
  readonly config: object;
  readonly env?: Record<string, string>;
}

/** Each HTTP kind, pointed at a mock. */
export const HTTP_KINDS: Record<string, (url: string) => Wiring> = {
  anthropic: (baseUrl) => ({
    config: { kind: 'anthropic', model: 'claude-sonnet-4-5', baseUrl },
    env: { ANTHROPIC_API_KEY: KEY },
  }),
  openai: (url) => ({
    config: { kind: 'openai', model: 'gpt-5.5', baseUrl: `${url}/v1` },
    env: { OPENAI_API_KEY: KEY },
  }),
  google: (url) => ({
    config: { kind: 'google', model: 'gemini-flash-latest', baseUrl: `${url}/v1beta` },
    env: { GEMINI_API_KEY: KEY },
  }),
  'openai-compatible': (url) => ({
    config: { kind: 'openai-compatible', model: 'qwen3', baseUrl: `${url}/v1`, apiKeyEnv: 'SERVER_PASS' },
    env: { SERVER_PASS: KEY },
  }),
};
