import { execFileSync } from 'node:child_process';

/** Tests run the built command, so they build it first. */
export default function setup(): void {
  execFileSync(process.execPath, ['scripts/build.mjs'], { stdio: 'inherit' });
}
