import fs from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { Origin } from './remote.js';
import { PACKAGE, Sandbox } from './sandbox.js';

/** An empty repository, or a clone, that goes when the test ends. */
export function emptySandbox(url?: string, gitOptions?: string[]): Sandbox {
  const box = new Sandbox(url, gitOptions);
  onTestFinished(() => box.dispose());
  return box;
}

/** A repository after `kickoff init`, with a trusted configuration if one is given. */
export function sandbox(config?: object): Promise<Sandbox> {
  return emptySandbox().init(config);
}

export interface Call {
  readonly provider: string;
  readonly role: string;
  readonly prompt: string;
}

/**
 * A `command` provider that answers with sample text and logs each call. While `<base>/hold-<role>` exists its calls
 * of that role wait, and while `<base>/fail-<role>` exists they fail.
 */
export function speaker(box: Sandbox, name = 'sample'): object {
  return { kind: 'command', command: ['node', join(PACKAGE, 'test/support/logging-speaker.mjs'), box.base, name] };
}

export function callsOf(box: Sandbox): Call[] {
  const file = join(box.base, 'calls.jsonl');
  const lines = fs.existsSync(file) ? fs.readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
  return lines.map((line) => JSON.parse(line) as Call);
}

/** A bare repository that goes when the test ends. `configure` gets the person's clone, whose folder has the call log. */
export function origin(configure?: (person: Sandbox) => object, git?: object): Promise<Origin> {
  const made = new Origin();
  onTestFinished(() => made.dispose());
  return made.init(configure?.(made.person), git);
}
