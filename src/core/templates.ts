import type { Language } from './language.js';

/**
 * Logic-free Mustache templates, found as `templates/<language>/<name>.md`; a repository may override them.
 * Nothing is escaped on the way in: callers pass text through `escape.ts` first.
 */
export interface Templates {
  render(name: string, language: Language, data?: object): string;
}
