import type { Command } from 'commander';
import { implement } from '../action.js';

export function defineService(program: Command): void {
  const service = program.command('service').description('keep the daemon running, with systemd or launchd');
  implement(
    service
      .command('install')
      .description('write and start a systemd user unit or a launchd agent for this repository')
      .option('--print', 'only print the unit or the agent'),
    'kickoff service install',
    async () => (await import('../commands/service.js')).install,
  );
  implement(
    service.command('uninstall').description('stop and remove it'),
    'kickoff service uninstall',
    async () => (await import('../commands/service.js')).uninstall,
  );
}
