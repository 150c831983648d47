import { type Command, Option } from 'commander';
import { LIMITS } from '../../core/limits.js';
import { implement, list, wholeNumber } from '../action.js';

export function defineReviews(program: Command): void {
  const check = new Option('--check <file>', 'only say whether a document would set off a review; calls no model');
  implement(
    program
      .command('review')
      .description('have several models review a decision')
      .argument('[topic]', 'the decision; with --file it is found in the document otherwise')
      .option('-f, --file <file>', 'the document that it is about')
      .option('--project <name>', "who gets the advice; the document's project otherwise")
      .option('-p, --providers <names>', 'who speaks, separated by commas', list)
      .option('--rounds <n>', 'the most rounds; 3 otherwise', wholeNumber(1, LIMITS.rounds))
      .option('--fresh', 'do not reuse a result of the last 30 minutes')
      .addOption(check.conflicts(['file', 'project', 'providers', 'rounds', 'fresh']))
      .option('--json', 'print JSON'),
    'kickoff review "Postgres or DynamoDB for orders?" --file memory/research/orders.md',
    async () => (await import('../commands/review.js')).review,
  );
}
