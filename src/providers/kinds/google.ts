import * as z from 'zod';
import { apiDriver, apiSettings } from '../api.js';
import { defineKind } from '../driver.js';

export const GOOGLE_KEYS = ['GEMINI_API_KEY', 'GOOGLE_GENERATIVE_AI_API_KEY', 'GOOGLE_API_KEY'] as const;

export const google = defineKind(z.strictObject({ kind: z.literal('google'), ...apiSettings }), (config, place) =>
  apiDriver(config, place, {
    family: 'google',
    keyVariable: GOOGLE_KEYS.find((variable) => place.env[variable]) ?? GOOGLE_KEYS[0],
    contextTokens: 500_000,
    async connect(access) {
      const { createGoogleGenerativeAI } = await import('@ai-sdk/google');
      return createGoogleGenerativeAI({ ...access, baseURL: config.baseUrl })(config.model);
    },
  }),
);
