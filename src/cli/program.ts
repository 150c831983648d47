import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { packagePath } from '../repo/package.js';
import { defineDebates } from './define/debates.js';
import { defineIdeas } from './define/ideas.js';
import { defineMcp } from './define/mcp.js';
import { defineProjects } from './define/projects.js';
import { defineRemote } from './define/remote.js';
import { defineReviews } from './define/reviews.js';
import { defineService } from './define/service.js';
import { defineSetup } from './define/setup.js';
import { defineUi } from './define/ui.js';

/** Only definitions are loaded here; a command's code is imported when it runs, which keeps `--help` quick. */
export function createProgram(): Command {
  const { version } = JSON.parse(readFileSync(packagePath('package.json'), 'utf8')) as { version: string };
  const program = new Command('kickoff')
    .description('Takes a project from research to a signed approval and dispatch, in git.')
    .version(version)
    .option('-C <dir>', 'the repository to work in')
    .showSuggestionAfterError()
    .showHelpAfterError('Run "kickoff --help", or add --help to the command.')
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2));
  defineSetup(program);
  defineProjects(program);
  defineDebates(program);
  defineIdeas(program);
  defineReviews(program);
  program.commandsGroup('Connect:');
  defineUi(program);
  defineMcp(program);
  defineRemote(program);
  defineService(program);
  program.commandsGroup('Help:').helpCommand(true);
  return program;
}
