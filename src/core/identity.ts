import { randomUUID } from 'node:crypto';
import { toJson } from './data.js';

/** The text of a new identity file. The ID ties a signature to one repository, and survives rebases and shallow clones. */
export function newIdentity(): string {
  return toJson({ version: 1, id: randomUUID() });
}

export function identityIn(text: string): string | undefined {
  return /"id"\s*:\s*"([\w-]{8,64})"/.exec(text)?.[1];
}
