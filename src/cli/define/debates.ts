import { type Command, Option } from 'commander';
import { implement, list, seconds } from '../action.js';

export function defineDebates(program: Command): void {
  program.commandsGroup('Ask several models:');
  implement(
    program
      .command('debate')
      .description('put a question to several models')
      .argument('<question>', 'or - to read it from standard input')
      .option('-s, --strategy <name>', 'debate (the default), consensus, pipeline or fastest')
      .option('-p, --providers <names>', 'who speaks, separated by commas; all otherwise', list)
      .option('--rounds <n>', 'for debate: 2 to 10')
      .option('--judge <provider>', 'for debate: who judges')
      .option('--context', 'show the speakers the tracked files that bear on the question')
      .option('-t, --timeout <seconds>', 'the longest that one call may take', seconds)
      .addOption(new Option('--format <format>', 'how to print the result').choices(['text', 'json']).default('text')),
    'kickoff debate "Postgres or SQLite for the job queue?" --context',
    async () => (await import('../commands/debate.js')).debate,
  );
}
