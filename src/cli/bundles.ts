import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { Script } from 'node:vm';
import { packagePath } from '../repo/package.js';

/** A bundle's modules by name. Each is evaluated when it is first asked for. */
type Bundle = Record<string, () => unknown>;

const bundles = new Map<string, Bundle>();

/**
 * A module of the built command. Compiling would be most of a short command's time, so the build stores each bundle
 * with its compiled code, and routes every import of one through here.
 */
export function load(bundle: string, name: string): unknown {
  let modules = bundles.get(bundle);
  if (!modules) {
    const file = packagePath('dist/cli', `${bundle}.cjs`);
    const module = { exports: {} };
    // V8 checks the cache, and compiles the source instead if another version of Node made it.
    const script = new Script(readFileSync(file, 'utf8'), {
      filename: file,
      cachedData: readFileSync(`${file}.cache`),
    });
    script.runInThisContext()(module, createRequire(file), file, load);
    bundles.set(bundle, (modules = module.exports));
  }
  return modules[name]?.();
}
