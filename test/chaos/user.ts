import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import type { Sandbox } from '../support/sandbox.js';
import type { Dice } from './dice.js';

/** How git refuses when another process has the index, or has moved the branch first. A person just types it again. */
const BUSY = /index\.lock|cannot lock ref|could not write index|Unable to write (new )?index|could not detach HEAD/i;

/** Someone with work of their own in the repository, who remembers every byte of it. */
export class User {
  /** What each file must hold, by where it is: `path`, `:path` in the index, or `HEAD:path`. */
  private readonly expected = new Map<string, string>();
  private count = 0;

  constructor(
    private readonly box: Sandbox,
    private readonly dice: Dice,
  ) {}

  private async git(...args: string[]): Promise<void> {
    const { root: cwd, env } = this.box;
    for (let tries = 500; ; tries--) {
      try {
        return void (await promisify(execFile)('git', args, { cwd, env }));
      } catch (error) {
        if (tries === 0 || !BUSY.test(String(error))) throw error;
        await sleep(10);
      }
    }
  }

  private write(path: string): string {
    const text = `${this.dice.below(2 ** 40)}\r\n`;
    this.box.write(path, text);
    this.expected.set(path, text);
    return text;
  }

  /** Stages one version of a new file, and leaves another in the work tree. */
  async stage(): Promise<void> {
    const path = `${this.dice.pick(['src', 'memory/notes'])}/mine${this.count++}.txt`;
    this.expected.set(`:${path}`, this.write(path));
    await this.git('add', path);
    this.write(path);
  }

  /** Commits what is staged; with `all`, their unstaged edits too. */
  async commit(all = false): Promise<void> {
    await this.stage();
    const edited = all ? [...this.expected].filter(([place]) => !place.includes(':')) : [];
    for (const [path, text] of edited) this.expected.set(`:${path}`, text);
    if (all) await this.git('add', '--', ...edited.map(([path]) => path));
    await this.git('commit', '-qm', 'Mine');
    for (const [place, text] of this.expected) if (place.startsWith(':')) this.expected.set(`HEAD${place}`, text);
  }

  /** Commits on a branch of their own, and brings that commit back. */
  async branch(): Promise<void> {
    await this.commit(true);
    const name = `side${this.count++}`;
    await this.git('switch', '-qc', name);
    await this.commit(true);
    await sleep(this.dice.below(80));
    await this.git('switch', '-q', 'main');
    await this.git('cherry-pick', name);
  }

  /** Rewrites the last commits, kickoffd's among them. */
  async rebase(): Promise<void> {
    await this.commit(true);
    await this.git('rebase', '-q', '--force-rebase', '--exec', 'sleep 0.02', 'HEAD~2');
  }

  audit(): void {
    const { box } = this;
    for (const [place, text] of this.expected) {
      const found = place.includes(':') ? `${box.git('show', place)}\r\n` : box.read(place);
      assert.equal(found, text, `The user's ${place} has changed`);
    }
    const theirs = (path: string): boolean => /mine\d+\.txt$/.test(path);
    const changed = (...options: string[]): string[] =>
      box
        .git('log', '--format=', '--name-only', ...options)
        .split('\n')
        .filter(Boolean);
    assert.deepEqual(changed('--author=kickoffd').filter(theirs), [], "kickoffd committed the user's files");
    const swept = changed('--grep=^Mine$').filter((path) => !theirs(path));
    assert.deepEqual(swept, [], "The user's commits changed kickoffd's files");
    const left = box
      .git('status', '--porcelain', '-uall')
      .split('\n')
      .filter((line) => line && !theirs(line));
    assert.deepEqual(left, [], 'git status shows files of kickoffd');
  }
}
