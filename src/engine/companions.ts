import type { Loop } from './loop.js';

/** What runs beside a loop and never in its way. Gives the function that winds it down, after the loop has stopped. */
export function attachCompanions(_loop: Loop, _role: 'daemon' | 'command'): () => Promise<void> {
  return async () => undefined;
}
