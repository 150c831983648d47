import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { join } from 'node:path';
import { request, research } from '../test/support/papers.js';
import { Sandbox } from '../test/support/sandbox.js';

const disposals: (() => unknown)[] = [];

/** Has something cleared away when the current benchmark ends. */
export function afterwards(dispose: () => unknown): void {
  disposals.push(dispose);
}

export async function clearAway(): Promise<void> {
  for (const dispose of disposals.splice(0).reverse()) await dispose();
}

export function scratch(): Sandbox {
  const box = new Sandbox();
  afterwards(() => box.dispose());
  return box;
}

export const projectName = (number: number): string => `project-${number}`;

export function times<T>(count: number, make: (number: number) => T): T[] {
  return Array.from({ length: count }, (_, number) => make(number));
}

/** Projects that wait for their research's marker, and source files up to a number of tracked files. */
export async function populated(projects: number, files = 0, config?: object): Promise<Sandbox> {
  const box = await scratch().init(config);
  for (const name of times(projects, projectName)) box.drop({ ...request(name), ...research(name) });
  await box.kickoff('run', '--once');
  box.git('add', '.');
  const missing = files - box.git('ls-files').split('\n').length;
  for (let file = 0; file < missing; file++) box.drop({ [`src/module-${file % 500}/file-${file}.js`]: `// ${file}\n` });
  box.git('add', '.');
  box.git('commit', '-q', '--allow-empty', '-m', 'Add the rest');
  box.git('repack', '-adq');
  return box;
}

export function copyOf(source: Sandbox): Sandbox {
  const box = scratch();
  fs.rmSync(box.root, { recursive: true });
  fs.cpSync(source.root, box.root, { recursive: true, preserveTimestamps: true });
  box.git('update-index', '--refresh');
  return box;
}

/** Starts the baseline, and waits until it watches. */
export async function plainWatcher(box: Sandbox): Promise<ChildProcess> {
  const script = join(import.meta.dirname, 'plain-watcher.mjs');
  const child = spawn('node', [script], { cwd: box.root, env: box.env, stdio: ['ignore', 'pipe', 'inherit'] });
  afterwards(() => child.kill());
  await once(child.stdout, 'data');
  return child;
}

/** Starts the daemon, and resolves the moment that it says it is ready. */
export async function daemonOf(box: Sandbox): Promise<ChildProcess> {
  const { child, output, finished } = box.launch(['run']);
  await new Promise((resolve, reject) => {
    const look = (text: string): unknown => text.includes('watching') && resolve(child.stderr?.off('data', look));
    child.stderr?.on('data', look);
    void finished.then(() => reject(new Error(output())));
  });
  return child;
}
