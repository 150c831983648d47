import type { Language } from '../core/language.js';
import type { Templates } from '../core/templates.js';

/** Looks up labels in a template of `key: words` lines. A key that it lacks stands for itself. */
export function wordsOf(templates: Templates, name: string, language: Language): (key: string) => string {
  const lines = templates.render(name, language).matchAll(/^([\w-]+): (.+)$/gm);
  const words = new Map([...lines].map(([, key, text]) => [key, text?.trim()]));
  return (key) => words.get(key) ?? key;
}
