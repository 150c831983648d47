import { readFileSync } from 'node:fs';
import { McpServer } from '@modelcontextprotocol/server';
import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio';
import { oneLine } from '../core/escape.js';
import { packagePath } from '../repo/package.js';
import { openTemplates } from '../repo/templates.js';
import { DELIBERATION_TOOLS } from './deliberation-tools.js';
import { Errands } from './errands.js';
import { PROJECT_TOOLS } from './project-tools.js';

/** Serves a repository over standard input and output, until the client leaves or the signal comes. */
export async function serve(folder: string, signal: AbortSignal): Promise<void> {
  const { name, version } = JSON.parse(readFileSync(packagePath('package.json'), 'utf8')) as Record<string, string>;
  const instructions = openTemplates().render('mcp/instructions', 'en').trim();
  const errands = new Errands(signal);
  const transport = new StdioServerTransport();
  const connection = serveStdio(
    () => {
      const server = new McpServer({ name: String(name), version: String(version) }, { instructions });
      for (const register of [...DELIBERATION_TOOLS, ...PROJECT_TOOLS]) register(server, folder, errands);
      return server;
    },
    { transport, onerror: ({ message }) => console.error(`kickoff mcp: ${oneLine(message, 300)}`) },
  );
  await new Promise<void>((resolve) => {
    const { onclose } = transport;
    transport.onclose = (): void => {
      onclose?.();
      resolve();
    };
    if (signal.aborted) resolve();
    signal.addEventListener('abort', () => resolve());
  });
  await Promise.all([connection.close(), errands.close()]);
}
