import { mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { z } from 'zod';
import type { Failure, Reply, Speaker, Turn } from '../../src/core/speaker.js';
import { openProviders, type Panel, type PanelOptions, type Providers } from '../../src/providers/panel.js';
import { providerSettings } from '../../src/providers/schema.js';

export function scratch(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'kickoff-test-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export interface Bench {
  readonly root: string;
  readonly stateDir: string;
  readonly providers: Providers;
  /** A panel as a newly started process would open it, and its first speaker. */
  open(options?: Partial<PanelOptions>): Panel & { speaker: Speaker };
}

/** Providers in a scratch folder, with a home and an environment of their own. */
export function bench(config: object, variables: Record<string, string> = {}, root = scratch()): Bench {
  const home = scratch();
  const stateDir = join(home, 'state');
  const place = { root, stateDir, env: { HOME: home, PATH: join(home, 'bin'), ...variables } };
  const settings = z.object(providerSettings).parse(config);
  return {
    root,
    stateDir,
    providers: openProviders(place),
    open(options) {
      const panel = openProviders(place).panel({
        settings,
        run: 'run',
        try: 1,
        signal: new AbortController().signal,
        wanted: () => true,
        distrust: () => undefined,
        redact: async (text) => text,
        ...options,
      });
      onTestFinished(() => panel.close());
      return { ...panel, speaker: panel.speakers[0] as Speaker };
    },
  };
}

export function turn(prompt = 'Which queue?', rest: Partial<Turn> = {}): Turn {
  return { role: 'debater_r1', system: 'Be brief.', prompt, timeoutSeconds: 60, ...rest };
}

export function textOf(reply: Reply): string {
  if (!reply.ok) throw new Error(reply.failure.message);
  return reply.text;
}

export function failureOf(reply: Reply): Failure {
  if (reply.ok) throw new Error(`It answered: ${reply.text.slice(0, 200)}`);
  return reply.failure;
}

export function node(script: string): string[] {
  return [process.execPath, '-e', script];
}

/** A zombie that nobody has collected is not running. */
export function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
