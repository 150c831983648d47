import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { emptySandbox } from '../support/fixtures.js';
import { PACKAGE, type Sandbox } from '../support/sandbox.js';

function run(folder: string, env: NodeJS.ProcessEnv, command: string, ...args: string[]): string {
  return execFileSync(command, args, { cwd: folder, env, encoding: 'utf8', stdio: 'pipe' });
}

function blockAfter(file: string, text: string): string {
  const page = fs.readFileSync(join(PACKAGE, file), 'utf8');
  return /```\w+\n([\s\S]*?)```/.exec(page.slice(page.indexOf(text)))?.[1] as string;
}

/** Installs outside the checkout, puts the command on the sandbox's PATH, and runs the demo. */
function install(box: Sandbox, source: string): string {
  const folder = join(box.base, 'app');
  box.write('../app/package.json', '{ "type": "module" }');
  run(folder, process.env, 'npm', 'install', '--no-audit', '--no-fund', source);
  fs.symlinkSync(join(folder, 'node_modules/.bin/kickoff'), join(box.base, 'bin/kickoff'));
  expect(Number.parseInt(run(folder, process.env, 'du', '-sk', 'node_modules'), 10) * 1024).toBeLessThan(100e6);
  expect(run(box.base, box.env, 'kickoff', 'demo')).toContain('memory/dispatch/');
  return folder;
}

it("installs from a tarball, and does what the README's walkthrough and the library's example say", () => {
  const box = emptySandbox();
  const tarball = run(PACKAGE, process.env, 'npm', 'pack', '--silent', '--pack-destination', box.base).trim();
  const folder = install(box, join(box.base, tarball));
  expect(run(box.root, box.env, 'sh', '-ec', blockAfter('README.md', '<!-- walkthrough'))).toContain(
    'team: search-team',
  );
  expect(box.git('status', '--porcelain')).toBe('');

  box.write('../app/example.ts', blockAfter('docs/library.md', '## From TypeScript'));
  const options = ['--strict', '--module', 'nodenext', '--target', 'es2023', '--types', 'node'];
  const types = ['--typeRoots', join(PACKAGE, 'node_modules/@types')];
  run(folder, process.env, join(PACKAGE, 'node_modules/.bin/tsc'), ...options, ...types, 'example.ts');
  expect(run(box.root, box.env, 'node', join(folder, 'example.js'))).toContain('export waits for a person');
});

it('installs from a git URL', () => {
  const box = emptySandbox();
  const files = run(PACKAGE, process.env, 'git', 'ls-files', '-z').split('\0').slice(0, -1);
  for (const file of files) fs.cpSync(join(PACKAGE, file), box.path(file));
  box.git('add', '.');
  box.git('commit', '-qm', 'Release');
  expect(
    fs.existsSync(join(install(box, `git+file://${box.root}`), 'node_modules/kickoffd/dist/config.schema.json')),
  ).toBe(true);
});
