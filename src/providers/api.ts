import type { OpenAICompatibleProvider } from '@ai-sdk/openai-compatible';
import * as z from 'zod';
import { messageOf } from '../core/problem.js';
import type { Turn } from '../core/speaker.js';
import { type Driver, type Outcome, type Place, type Setback, sharedSettings } from './driver.js';
import { cutShort, notLoggedIn, refused, tooLarge } from './setbacks.js';

type Model = ReturnType<OpenAICompatibleProvider['chatModel']>;
type CallOptions = Parameters<Model['doGenerate']>[0];

export const baseUrlSchema = z
  .url({ protocol: /^https?$/, error: 'expected an address such as "http://127.0.0.1:11434/v1"' })
  .refine((url) => !/^[^/]*\/\/[^/]*@/.test(url), 'must not hold a password; name a variable in apiKeyEnv');

export const apiSettings = {
  model: z.string().min(1),
  apiKeyEnv: z
    .string()
    .regex(/^[A-Za-z_]\w*$/, 'expected the name of an environment variable, not the key itself')
    .optional()
    .describe('The environment variable that holds the key.'),
  baseUrl: baseUrlSchema.optional(),
  maxTokens: z.int().min(1).optional().describe('The longest answer, in tokens.'),
  ...sharedSettings,
};

export interface Api extends Pick<Driver, 'family' | 'contextTokens'> {
  readonly concurrency?: number;
  /** The default of `apiKeyEnv`; a kind without one needs no key. */
  readonly keyVariable?: string;
  readonly options?: CallOptions['providerOptions'];
  /** Imports the SDK's package, which is slow, and makes the model. */
  connect(access: { apiKey?: string; fetch: typeof fetch }): Promise<Model>;
}

/** The fields of the SDK's APICallError. */
interface CallError {
  readonly statusCode?: number;
  readonly responseHeaders?: Record<string, string>;
  readonly responseBody?: string;
  readonly code?: string;
}

function rejectsSchema(error: unknown): boolean {
  const { statusCode = 0, responseBody = '' } = error as CallError;
  return [400, 422].includes(statusCode) && /schema|response_format|output_config|grammar/i.test(responseBody);
}

/** A provider behind the AI SDK. */
export function apiDriver(config: z.output<z.ZodObject<typeof apiSettings>>, { name, env }: Place, api: Api): Driver {
  const variable = config.apiKeyEnv ?? api.keyVariable;
  const apiKey = (variable && env[variable]?.trim()) || undefined;
  const remedy = variable
    ? `Set ${variable} to a valid key where kickoff runs.`
    : `Name the variable that holds the key in providers.${name}.apiKeyEnv.`;
  const keyless = (): Setback | undefined =>
    variable && !apiKey ? notLoggedIn(name, `${variable} is not set.`, remedy) : undefined;

  async function generate(model: Model, turn: Turn, signal: AbortSignal, enforce: boolean): Promise<Outcome> {
    const { system } = turn;
    const { content, usage, finishReason } = await model.doGenerate({
      prompt: [
        ...(system ? [{ role: 'system' as const, content: system }] : []),
        { role: 'user', content: [{ type: 'text', text: turn.prompt }] },
      ],
      responseFormat: enforce ? { type: 'json', schema: turn.schema } : undefined,
      maxOutputTokens: config.maxTokens,
      providerOptions: api.options,
      abortSignal: signal,
    });
    const text = content.map((part) => (part.type === 'text' ? part.text : '')).join('');
    const { inputTokens, outputTokens } = usage;
    const used = { inputTokens: inputTokens.total ?? 0, outputTokens: outputTokens.total ?? 0, usd: null };
    // Cut JSON fails the caller's check and is repaired; cut prose would pass for a whole answer.
    if (finishReason.unified === 'length' && !(turn.schema && text)) return { ...cutShort(name), usage: used };
    return { text, usage: used };
  }

  return {
    family: api.family,
    model: config.model,
    contextTokens: api.contextTokens,
    concurrency: api.concurrency ?? 8,
    secrets: [apiKey],
    check: async () => keyless()?.failure,
    ready: async () => keyless(),
    async call(turn, signal) {
      const { BodyTooLarge, boundedFetch, retryAfter } = await import('./http.js');
      const model = await api.connect({ apiKey, fetch: boundedFetch });
      try {
        return await generate(model, turn, signal, turn.schema !== undefined).catch((error: unknown) => {
          // Servers differ in the schemas that they can enforce. The prompt describes the answer too, and the caller validates.
          if (turn.schema && rejectsSchema(error)) return generate(model, turn, signal, false);
          throw error;
        });
      } catch (error) {
        if (error instanceof BodyTooLarge) return tooLarge(name);
        const { statusCode: status, responseHeaders, responseBody: body, code } = error as CallError;
        const waitMs = retryAfter(responseHeaders, body);
        return refused(name, { status, said: messageOf(error) || code || '', body: body ?? code, waitMs }, remedy);
      }
    },
  };
}
