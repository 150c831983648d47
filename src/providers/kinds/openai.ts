import * as z from 'zod';
import { apiDriver, apiSettings } from '../api.js';
import { defineKind } from '../driver.js';

export const openai = defineKind(z.strictObject({ kind: z.literal('openai'), ...apiSettings }), (config, place) =>
  apiDriver(config, place, {
    family: 'openai',
    keyVariable: 'OPENAI_API_KEY',
    contextTokens: 128_000,
    options: { openai: { store: false } },
    async connect(access) {
      const { createOpenAI } = await import('@ai-sdk/openai');
      return createOpenAI({ ...access, baseURL: config.baseUrl ?? place.env.OPENAI_BASE_URL })(config.model);
    },
  }),
);
