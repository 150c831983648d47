import type { Command } from 'commander';
import { implement, list } from '../action.js';

export function defineIdeas(program: Command): void {
  program.commandsGroup('Ideas:');
  implement(
    program
      .command('idea')
      .description('clarify an idea, have the models debate it, and save it as a brainstorm')
      .argument('<text>')
      .option('-s, --strategy <name>', 'debate (the default), consensus, pipeline or fastest')
      .option('-p, --providers <names>', 'who speaks, separated by commas; all otherwise', list)
      .option('--auto', 'ask nothing, allow the fallback, and go on to plan it')
      .option('--deep-clarify', 'ask up to three questions instead of one')
      .option('--project <name>', 'the name of the kickoff that is planned from it'),
    'kickoff idea "Let customers export a year of invoices"',
    async () => (await import('../commands/idea.js')).idea,
  );
  implement(
    program
      .command('answer')
      .description('answer the question that an idea waits on')
      .argument('[run]', 'may be left out when only one is waiting')
      .argument('[text]', 'yes takes the recommended answer, skip leaves it open; asked for in a terminal otherwise'),
    'kickoff answer "The total equals that of the invoice list"',
    async () => (await import('../commands/answer.js')).answer,
  );
  implement(
    program
      .command('plan')
      .description('start a kickoff from a brainstorm')
      .requiredOption('--from-idea <id>', "the brainstorm's ID, or the path of its file")
      .argument('[description]', "the kickoff's topic; the brainstorm's title otherwise")
      .option('--project <name>', "the project's name; made from the ID and the title otherwise"),
    'kickoff plan --from-idea BS-007',
    async () => (await import('../commands/plan.js')).plan,
  );
}
