import * as z from 'zod';

/** The configuration that every workflow reads. Each adds its own section beside these. */
export const commonSettings = {
  language: z.enum(['auto', 'en', 'ko']).default('auto').describe('Language of documents; auto follows the request.'),
  debate: z
    .strictObject({
      judge: z.string().optional().describe('The provider that judges debates.'),
      timeout: z.number().positive().max(86_400).default(300).describe('Seconds that one model call may take.'),
    })
    .prefault({}),
};

export type CommonSettings = z.output<z.ZodObject<typeof commonSettings>>;

export const commandSchema = z
  .array(z.union([z.string(), z.number().transform(String)]), {
    error: 'expected a list of arguments, such as [node, ./script.mjs]; no shell is used',
  })
  .min(1);
