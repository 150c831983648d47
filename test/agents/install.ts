import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

export const CACHE = resolve(import.meta.dirname, '../../.cache');

/** Installs packages into a folder of .cache/, apart from the project's dependencies, unless they are there already. */
export function install(name: string, manifest: object, ...flags: string[]): void {
  const folder = join(CACHE, name);
  const wanted = JSON.stringify({ private: true, ...manifest });
  const stamp = join(folder, 'installed.json');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted) return;
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'package.json'), wanted);
  // "npm run" passes its own settings down, the project's folder among them.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([key]) => !/^npm_config_(local_)?prefix$/i.test(key)),
  );
  execFileSync('npm', ['install', '--no-audit', '--no-fund', ...flags], { cwd: folder, env, stdio: 'inherit' });
  writeFileSync(stamp, wanted);
}
