import { Argument, type Command } from 'commander';
import { implement } from '../action.js';

export function defineRemote(program: Command): void {
  implement(
    program
      .command('hook')
      .description("have a push to a repository on this machine wake this clone's daemon")
      .addArgument(new Argument('<action>').choices(['install', 'uninstall']))
      .argument('[repository]', 'the folder that people push to; that of git.remote otherwise'),
    'kickoff hook install /srv/git/shop.git',
    async () => (await import('../commands/hook.js')).hook,
  );
}
