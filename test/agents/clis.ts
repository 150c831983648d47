import { symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { findProgram } from '../../src/providers/programs.js';
import { scratch } from '../providers/bench.js';
import type { Wire } from '../providers/contract.js';
import { KEY } from '../providers/vendor.js';
import { CACHE } from './install.js';

/** The pinned CLIs and a few ordinary tools. No client or log-in of the machine's own can be reached through it. */
export function ownPath(): string {
  const folder = scratch();
  symlinkSync(process.execPath, join(folder, 'node'));
  for (const tool of ['git', 'ssh-keygen', 'sh', 'bash', 'env']) {
    const path = findProgram(tool, process.env);
    if (path) symlinkSync(path, join(folder, tool));
  }
  return [join(CACHE, 'agents/node_modules/.bin'), folder].join(delimiter);
}

/** Each CLI, pointed at a mock. */
export const CLI_KINDS = {
  claude: (baseUrl) => ({ config: { kind: 'claude', baseUrl }, env: { PATH: ownPath(), ANTHROPIC_API_KEY: KEY } }),
  codex: (url) => ({ config: { kind: 'codex', baseUrl: `${url}/v1` }, env: { PATH: ownPath(), CODEX_API_KEY: KEY } }),
  gemini: (baseUrl) => ({
    config: { kind: 'gemini', baseUrl, model: 'gemini-2.5-flash' },
    env: { PATH: ownPath(), GEMINI_API_KEY: KEY },
  }),
} satisfies Record<string, Wire>;
