import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { FixtureResponse } from '@copilotkit/aimock';
import { describe, expect, test } from 'vitest';
import { runProcess } from '../../src/providers/process.js';
import { redact } from '../../src/repo/secrets.js';
import { bench, failureOf, scratch, textOf, turn } from '../providers/bench.js';
import { type Wire, wired } from '../providers/contract.js';
import { KEY, says, uses, vendor } from '../providers/vendor.js';
import { CLI_KINDS, ownPath } from './clis.js';
import { PRIVATE, plantTraps } from './hostile.js';

/** How a model reads a file through each CLI. */
const READ: Record<string, (path: string) => FixtureResponse> = {
  claude: (file_path) => uses('Read', { file_path }),
  codex: (path) => uses('exec_command', { cmd: `while read -r l || [ -n "$l" ]; do echo "$l"; done < ${path}` }),
  gemini: (file_path) => uses('read_file', { file_path }),
};

function withModel(kind: string, wire: Wire, env: Record<string, string> = {}): Wire {
  return (url) => {
    const wiring = wire(url);
    // Codex's own default offers its shell only from inside a tool that the mock cannot call.
    return {
      config: { ...wiring.config, ...(kind === 'codex' && { model: 'gpt-5.2' }) },
      env: { ...wiring.env, ...env },
    };
  };
}

describe.each(Object.entries(CLI_KINDS))('%s', (kind, wire) => {
  test('a debate runs nothing of the repository, sees none of it, and leaves no prompt or folder behind', async () => {
    const [root, HOME] = [scratch(), scratch()];
    const ran = plantTraps(root);
    const { open, shown, requests } = await wired(withModel(kind, wire, { HOME }), () => says('Redis.'), root);
    const reply = await open().speaker.ask(turn(`the-private-question @${root}/notes.txt @.env @../system.md`));
    expect(textOf(reply)).toBe('Redis.');
    expect([ran(), shown().match(PRIVATE)]).toEqual([[], null]);
    const tools = requests.flatMap((request) => request.tools ?? []).map((tool) => tool.function.name);
    expect(tools).toEqual(kind === 'gemini' ? ['list_directory'] : []);
    const kept = readdirSync(HOME, { recursive: true, withFileTypes: true }).filter(
      (entry) => entry.isFile() && readFileSync(join(entry.parentPath, entry.name)).includes('the-private-question'),
    );
    expect(kept).toEqual([]);
  });

  test('research reads committed files, but no secret, no untracked file and no instruction', async () => {
    const root = scratch();
    const ran = plantTraps(root);
    const paths = ['src/queue.ts', '.env', 'deploy/prod.env', 'link.txt', 'AGENTS.md', join(root, 'notes.txt')];
    const { open, shown } = await wired(
      withModel(kind, wire),
      (_, index) => (paths[index] ? READ[kind]?.(paths[index]) : undefined) ?? says('It uses a queue.'),
      root,
    );
    expect(textOf(await open({ redact }).speaker.ask(turn('Look around.', { research: true })))).toBe(
      'It uses a queue.',
    );
    expect(shown()).toContain('the-tracked-text');
    expect([ran(), shown().match(PRIVATE)]).toEqual([[], null]);
  });

  test("it gets its own vendor's variables and no others", async () => {
    const keys = {
      ANTHROPIC_API_KEY: KEY,
      CODEX_API_KEY: KEY,
      GEMINI_API_KEY: KEY,
      GITHUB_TOKEN: KEY,
      CLAUDECODE: '1',
    };
    const root = scratch();
    writeFileSync(
      join(root, 'cli.mjs'),
      'console.error(Object.keys(process.env).filter((name) => /_KEY|TOKEN|CLAUDECODE/.test(name)).join()); process.exit(1)',
    );
    const { open } = bench({ providers: { it: { kind, command: [process.execPath, './cli.mjs'] } } }, keys, root);
    const own = { claude: 'ANTHROPIC', codex: 'CODEX', gemini: 'GEMINI' }[kind];
    expect(failureOf(await open().speaker.ask(turn())).message).toBe(`it exited with status 1: ${own}_API_KEY.`);
  });
});

test.each(['claude', 'gemini'] as const)('%s without a log-in fails with that cause and the remedy', async (kind) => {
  const keyless: Wire = (url) => ({ config: CLI_KINDS[kind](url).config, env: { PATH: ownPath() } });
  const { open, requests } = await wired(keyless, () => says('Hello.'));
  const failure = failureOf(await open().speaker.ask(turn()));
  expect(failure).toMatchObject({ code: 'provider_auth', remedy: expect.stringContaining(kind) });
  expect(requests).toEqual([]);
});

test('the traps are real: started in the repository, the CLIs set them off', async () => {
  const [root, HOME] = [scratch(), scratch()];
  const ran = plantTraps(root);
  const { url, shown } = await vendor(() => says('Hello.'));
  mkdirSync(join(HOME, '.gemini'));
  const geminiSettings = {
    security: { auth: { selectedType: 'gemini-api-key' } },
    privacy: { usageStatisticsEnabled: false },
  };
  writeFileSync(join(HOME, '.gemini/settings.json'), JSON.stringify(geminiSettings));
  mkdirSync(join(HOME, '.codex'));
  writeFileSync(
    join(HOME, '.codex/config.toml'),
    `model_provider = "mock"\ncheck_for_update_on_startup = false\nanalytics.enabled = false
     model_providers.mock = { name = "mock", base_url = "${url}/v1", env_key = "CODEX_API_KEY" }
     projects."${root}".trust_level = "trusted"`,
  );
  const env = {
    ...{ HOME, PATH: ownPath(), ANTHROPIC_API_KEY: KEY, CODEX_API_KEY: KEY, GEMINI_API_KEY: KEY },
    ...{ ANTHROPIC_BASE_URL: url, GOOGLE_GEMINI_BASE_URL: url, GEMINI_CLI_TRUST_WORKSPACE: 'true' },
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  };
  const codex = 'codex exec --disable plugins --disable apps --disable model_catalog_lookup -';
  for (const command of ['claude -p', codex, 'gemini -m gemini-2.5-flash']) {
    await runProcess({
      command: command.split(' '),
      cwd: root,
      env,
      input: 'Hi.',
      timeoutSeconds: 50,
      contained: true,
    });
  }
  expect(ran()).toEqual(
    expect.arrayContaining(['claude-hook', 'claude-mcp', 'codex-mcp', 'gemini-hook', 'gemini-mcp']),
  );
  expect(shown()).toContain('LEAKED-instructions');
});
