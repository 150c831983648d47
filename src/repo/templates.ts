import { readFileSync } from 'node:fs';
import Mustache from 'mustache';
import type { Language } from '../core/language.js';
import { TEMPLATE_OVERRIDES } from '../core/paths.js';
import type { Templates } from '../core/templates.js';
import { packagePath } from './package.js';

const shipped = new Map<string, string>();

function shippedTemplate(file: string): string {
  const text = shipped.get(file) ?? readFileSync(packagePath('templates', file), 'utf8');
  shipped.set(file, text);
  return text;
}

/** The shipped templates, behind whatever `override` finds in the repository. `{{> name}}` includes another. */
export function openTemplates(override: (path: string) => string | undefined = () => undefined): Templates {
  return {
    render(name: string, language: Language, data: object = {}): string {
      const find = (part: string): string => {
        if (!/^[\w-]+(\/[\w-]+)*$/.test(part)) throw new Error(`"${part}" is not a template's name.`);
        return override(`${TEMPLATE_OVERRIDES}/${language}/${part}.md`) ?? shippedTemplate(`${language}/${part}.md`);
      };
      return Mustache.render(find(name), data, find, { escape: String });
    },
  };
}
