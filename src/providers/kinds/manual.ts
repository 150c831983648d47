import * as z from 'zod';
import { defineKind, sharedSettings } from '../driver.js';
import { setback } from '../setbacks.js';

/** A person or the calling agent. A deliberation takes the answer itself; nothing else seats this kind. */
export const manual = defineKind(z.strictObject({ kind: z.literal('manual'), ...sharedSettings }), (_, { name }) => ({
  contextTokens: 128_000,
  concurrency: 1,
  free: true,
  call: async () =>
    setback(
      'binary_or_transport',
      'provider_unattended',
      `${name} is answered by hand, and nobody is there to do it.`,
      'Use it in a deliberation of "kickoff mcp".',
      'out',
    ),
}));
