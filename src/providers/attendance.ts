import type { Problem } from '../core/problem.js';
import { openDriver, type ProviderConfig } from './schema.js';

/** Whether a provider speaks only through a person or a calling agent. */
export function isManual({ kind }: { readonly kind: string }): boolean {
  return kind === 'manual';
}

/** The providers that can be asked while nobody is there to answer by hand. */
export function unattendedNames(providers: Readonly<Record<string, ProviderConfig>>): string[] {
  return Object.entries(providers).flatMap(([name, config]) => (isManual(config) ? [] : [name]));
}

/** What would make every call to a provider fail, as far as that shows without calling a model. */
export async function whyAbsent(name: string, config: ProviderConfig, root: string): Promise<Problem | undefined> {
  return openDriver(config, { name, root, env: process.env, redact: async (text) => text }).check?.();
}
