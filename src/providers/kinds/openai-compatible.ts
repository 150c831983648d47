import * as z from 'zod';
import { apiDriver, apiSettings, baseUrlSchema } from '../api.js';
import { defineKind } from '../driver.js';
import { familyOf } from '../family.js';

/** Ollama, llama-server, LM Studio, vLLM, OpenRouter and whatever else serves /chat/completions. */
export const openaiCompatible = defineKind(
  z.strictObject({ kind: z.literal('openai-compatible'), ...apiSettings, baseUrl: baseUrlSchema }),
  (config, place) =>
    apiDriver(config, place, {
      family: familyOf(config.model),
      contextTokens: 16_384,
      concurrency: 4,
      async connect(access) {
        const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
        const settings = { name: 'server', baseURL: config.baseUrl, supportsStructuredOutputs: true, ...access };
        return createOpenAICompatible(settings).chatModel(config.model);
      },
    }),
);
