import * as z from 'zod';

/** A problem as a state file stores it. */
export const problemSchema = z.object({
  code: z.string(),
  message: z.string(),
  path: z.string().nullable(),
  remedy: z.string(),
});
