import * as z from 'zod';
import { boundedFetch } from './http.js';
import { GOOGLE_KEYS } from './kinds/google.js';
import type { Environment } from './process.js';
import { findProgram } from './programs.js';
import type { ProviderConfig } from './schema.js';

export { DEFAULT_LOCAL_MODEL } from './kinds/local.js';

export interface Detected {
  readonly name: string;
  readonly config: ProviderConfig;
  /** What gave it away, in words. Never a key. */
  readonly found: string;
}

const VENDORS = [
  { cli: 'claude', api: 'anthropic', keys: ['ANTHROPIC_API_KEY'], model: 'claude-sonnet-5-5' },
  { cli: 'codex', api: 'openai', keys: ['OPENAI_API_KEY'], model: 'gpt-5.5' },
  { cli: 'gemini', api: 'google', keys: GOOGLE_KEYS, model: 'gemini-flash-latest' },
] as const;

const OLLAMA_MS = 700;
/** Ollama's own default. It drops the start of a longer prompt without a word. */
const OLLAMA_CONTEXT = 4096;
const tags = z.object({ models: z.array(z.object({ name: z.string(), remote_host: z.string().optional() })) });

/** OLLAMA_HOST may be a host, a host and port, or an address; as a server's setting it often says "everywhere". */
export function ollamaAddress(host = ''): string {
  const given = host.trim().replace(/\/+$/, '');
  const hasScheme = given.includes('://');
  const url = new URL(hasScheme ? given : `http://${given.replace(/^(?=:\d+$|$)/, '127.0.0.1')}`);
  if (!hasScheme && !/:\d+(?:\/|$)/.test(given)) url.port = '11434';
  if (['0.0.0.0', '[::]'].includes(url.hostname)) url.hostname = '127.0.0.1';
  return url.origin + url.pathname.replace(/\/$/, '');
}

async function detectOllama(env: Environment): Promise<Detected[]> {
  try {
    const address = ollamaAddress(env.OLLAMA_HOST);
    const response = await boundedFetch(`${address}/api/tags`, { signal: AbortSignal.timeout(OLLAMA_MS) });
    const { models } = tags.parse(await response.json());
    const model = models.find(({ name, remote_host }) => !remote_host && !/embed|minilm|bge-/i.test(name))?.name;
    if (!model) return [];
    const contextTokens = Math.max(1024, Math.floor(Number(env.OLLAMA_CONTEXT_LENGTH)) || OLLAMA_CONTEXT);
    const config = {
      kind: 'openai-compatible',
      baseUrl: `${address}/v1`,
      model,
      contextTokens,
      concurrency: 1,
    } as const;
    return [{ name: 'ollama', config, found: `Ollama at ${address}, with ${model}` }];
  } catch {
    return [];
  }
}

/** The providers that this user could use. Runs no program and calls no model. */
export async function detectProviders(env: Environment): Promise<Detected[]> {
  const clis = VENDORS.flatMap(({ cli }): Detected[] => {
    const path = findProgram(cli, env);
    return path ? [{ name: cli, config: { kind: cli }, found: `${cli} at ${path}` }] : [];
  });
  const apis = VENDORS.flatMap(({ api, keys, model }): Detected[] => {
    const apiKeyEnv = keys.find((variable) => env[variable]?.trim());
    return apiKeyEnv ? [{ name: api, config: { kind: api, model, apiKeyEnv }, found: `${apiKeyEnv} is set` }] : [];
  });
  return [...clis, ...apis, ...(await detectOllama(env))];
}
