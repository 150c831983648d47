import { pathToFileURL } from 'node:url';

/** Imports an installed ES module by its path. The built command keeps this file apart, as cached code has no `import()`. */
export function importPeer<Module>(path: string): Promise<Module> {
  return import(pathToFileURL(path).href);
}
