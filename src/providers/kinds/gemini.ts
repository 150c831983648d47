import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import * as z from 'zod';
import { agentDriver, agentSettings } from '../agent.js';
import { defineKind } from '../driver.js';
import { removeScratch } from '../programs.js';
import { notLoggedIn, refused, retriedAlready } from '../setbacks.js';

const event = z.object({
  type: z.enum(['message', 'tool_use', 'result']),
  role: z.string().optional(),
  content: z.string().default(''),
  status: z.string().optional(),
  error: z.object({ message: z.string() }).optional(),
  stats: z.object({ input_tokens: z.number().default(0), output_tokens: z.number().default(0) }).prefault({}),
});

const FLAGS = ['-o', 'stream-json', '--skip-trust', '-e', 'none', '--allowed-mcp-server-names', 'none'];
const RESEARCH_TOOLS = ['read_file', 'list_directory', 'glob', 'grep_search'];
/** With none, it sends an empty list of tools, which Google's API has refused. This one sees only an empty folder. */
const DEBATE_TOOLS = ['list_directory'];
const SETTINGS = {
  hooksConfig: { enabled: false },
  skills: { enabled: false },
  experimental: { enableAgents: false },
  context: { includeDirectoryTree: false },
  general: { maxAttempts: 2 },
  advanced: { ignoreLocalEnv: true },
  privacy: { usageStatisticsEnabled: false },
};
const LOGIN = 'Run "gemini" once and sign in, or set GEMINI_API_KEY to a valid key.';
const EXIT_NOT_LOGGED_IN = 41;

/** It exits with the HTTP status, modulo 256. */
function statusOf(exitCode: number | null): number | undefined {
  return [400, 401, 402, 403, 404, 429, 500, 502, 503, 504].find((status) => status % 256 === exitCode);
}

export const gemini = defineKind(z.strictObject({ kind: z.literal('gemini'), ...agentSettings }), (config, place) => {
  const { name, env } = place;
  const home = env.GEMINI_CLI_HOME ?? env.HOME ?? homedir();
  const baseUrl = config.baseUrl ?? env.GOOGLE_GEMINI_BASE_URL;
  const auth = baseUrl && env.GEMINI_API_KEY ? { security: { auth: { selectedType: 'gemini-api-key' } } } : {};
  return agentDriver(config, place, {
    program: 'gemini',
    npmPackage: '@google/gemini-cli',
    testedVersion: '0.72.0',
    family: 'google',
    contextTokens: 500_000,
    variables: /^(?:GEMINI_(?:API_KEY|MODEL|CLI_HOME)$|GOOGLE_)/,
    event,
    launch({ cwd, research, systemFile, write }) {
      const tools = { core: research ? RESEARCH_TOOLS : DEBATE_TOOLS };
      write(join(basename(cwd), '.gemini/settings.json'), JSON.stringify({ ...SETTINGS, ...auth, tools }));
      // It loads the first such file on the way up, and anyone may write to the temporary folder: this one comes first.
      const own = join(home, '.gemini/.env');
      write('.gemini/.env', existsSync(own) ? readFileSync(own, 'utf8') : '');
      return {
        args: [...FLAGS, ...(config.model ? ['-m', config.model] : [])],
        env: {
          GEMINI_CLI_TRUST_WORKSPACE: 'true',
          GEMINI_CLI_NO_RELAUNCH: 'true',
          GEMINI_SYSTEM_MD: systemFile,
          GOOGLE_GEMINI_BASE_URL: baseUrl,
          NO_BROWSER: 'true',
        },
      };
    },
    // "@path" would pull in that file.
    input: (prompt) => prompt.replace(/(?<!\\)@/g, '\\@'),
    read(events, { exitCode, stderr }) {
      const last = events.findLast(({ type }) => type === 'result');
      if (exitCode === EXIT_NOT_LOGGED_IN) return notLoggedIn(name, last?.error?.message ?? stderr, LOGIN);
      if (!last) return undefined;
      const usage = { inputTokens: last.stats.input_tokens, outputTokens: last.stats.output_tokens, usd: null };
      if (last.status !== 'success') {
        const said = last.error?.message ?? stderr;
        return { ...retriedAlready(refused(name, { status: statusOf(exitCode), said }, LOGIN)), usage };
      }
      const afterTools = events.slice(events.findLastIndex(({ type }) => type === 'tool_use') + 1);
      return { text: afterTools.map(({ role, content }) => (role === 'assistant' ? content : '')).join(''), usage };
    },
    tidy({ cwd }) {
      // It keeps every prompt, under the working folder's name.
      for (const store of ['tmp', 'history']) removeScratch(join(home, '.gemini', store, basename(cwd).toLowerCase()));
    },
  });
});
