import * as z from 'zod';
import type { CommonSettings } from '../../core/settings.js';
import type { View } from '../../core/view.js';

export const ideaSettings = {
  idea: z
    .strictObject({
      waitSeconds: z
        .number()
        .min(0)
        .max(365 * 86_400)
        .default(3600)
        .describe('Seconds that a question waits for its answer before the idea goes on with an assumption.'),
    })
    .prefault({}),
};

export type IdeaSettings = CommonSettings & z.output<z.ZodObject<typeof ideaSettings>>;
export type IdeaView = View<IdeaSettings>;
