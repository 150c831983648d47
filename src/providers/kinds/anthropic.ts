import * as z from 'zod';
import { apiDriver, apiSettings } from '../api.js';
import { defineKind } from '../driver.js';

export const anthropic = defineKind(z.strictObject({ kind: z.literal('anthropic'), ...apiSettings }), (config, place) =>
  // The API needs a limit, and the SDK's own is the model's greatest, which is too long a wait for one reply.
  apiDriver({ maxTokens: 16_000, ...config }, place, {
    family: 'anthropic',
    keyVariable: 'ANTHROPIC_API_KEY',
    contextTokens: 200_000,
    async connect(access) {
      const { createAnthropic } = await import('@ai-sdk/anthropic');
      // Anthropic's own tools take this address without the version, and the SDK with it.
      const base = config.baseUrl ?? place.env.ANTHROPIC_BASE_URL;
      return createAnthropic({ ...access, baseURL: base?.replace(/(?:\/v1)?\/?$/, '/v1') })(config.model);
    },
  }),
);
