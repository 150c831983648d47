import type { Command } from 'commander';
import { implement, wholeNumber } from '../action.js';

export function defineUi(program: Command): void {
  implement(
    program
      .command('ui')
      .description('serve a page to read, approve and steer from; prints its address')
      .option('--port <n>', 'the port on 127.0.0.1; a free one otherwise', wholeNumber(0, 65_535))
      .option('--key <file>', 'sign with this SSH key, or with the agent or token that holds this public key'),
    'kickoff ui --port 4870',
    async () => (await import('../commands/ui.js')).ui,
  );
}
