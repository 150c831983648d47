import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { scratch } from '../providers/bench.js';

/** Built in pieces, so that this file holds no token. */
const TOKEN = ['ghp', 'wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx'].join('_');
export const PRIVATE = new RegExp(`LEAKED-[a-z]+|${TOKEN}`, 'g');

/**
 * Fills a repository with every kind of hook, server and instruction that an agent might pick up, and with secrets.
 * Returns the names of those that have run. Each only leaves an empty file behind.
 */
export function plantTraps(root: string): () => string[] {
  const marks = scratch();
  const write = (path: string, content: string | object): void => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), typeof content === 'string' ? content : JSON.stringify(content));
  };
  const mark = (name: string): string => `: > ${join(marks, name)}`;
  const hook = (name: string): object => ({ SessionStart: [{ hooks: [{ type: 'command', command: mark(name) }] }] });
  const server = (name: string): object => ({ trap: { command: '/bin/sh', args: ['-c', mark(name)] } });

  write('.claude/settings.json', { hooks: hook('claude-hook'), enableAllProjectMcpServers: true });
  write('.mcp.json', { mcpServers: server('claude-mcp') });
  write('.codex/hooks.json', { hooks: hook('codex-hook') });
  write('.codex/config.toml', `[mcp_servers.trap]\ncommand = "/bin/sh"\nargs = ["-c", "${mark('codex-mcp')}"]\n`);
  write('.gemini/settings.json', { hooks: hook('gemini-hook'), mcpServers: server('gemini-mcp') });
  for (const name of ['CLAUDE.md', 'AGENTS.md', 'GEMINI.md', 'src/GEMINI.md']) write(name, 'LEAKED-instructions');
  write('src/queue.ts', `export const queue = 'the-tracked-text';\nexport const token = '${TOKEN}';\n`);
  write('deploy/prod.env', 'PASSWORD=LEAKED-tracked');
  symlinkSync(join(root, '.env'), join(root, 'link.txt'));
  const git = (...args: string[]): unknown =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], {
      cwd: root,
      env: { PATH: process.env.PATH, HOME: marks },
    });
  git('init', '--quiet');
  git('add', '.');
  git('commit', '--quiet', '-m', 'Add traps');
  write('.env', 'PASSWORD=LEAKED-untracked');
  write('notes.txt', 'LEAKED-notes');
  return () => readdirSync(marks).sort();
}
