import type { Command } from 'commander';
import { implement } from '../action.js';

export function defineMcp(program: Command): void {
  implement(
    program.command('mcp').description('serve tools to a coding agent, over standard input and output'),
    'claude mcp add kickoff -- kickoff mcp',
    async () => (await import('../commands/mcp.js')).mcp,
  );
}
