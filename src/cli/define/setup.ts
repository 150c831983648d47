import { type Command, Option } from 'commander';
import { implement } from '../action.js';

export function defineSetup(program: Command): void {
  program.commandsGroup('Set up and run:');
  implement(
    program
      .command('init')
      .description('set up this repository: configuration, memory/ and your approval key')
      .option('-y, --yes', 'ask nothing')
      .option('--no-detect', 'list no provider')
      .option('--skills', 'add skills that teach a coding agent the commands')
      .addOption(new Option('--language <language>', 'of the documents').choices(['auto', 'en', 'ko'])),
    'kickoff init --yes --skills',
    async () => (await import('../commands/init.js')).init,
  );
  implement(
    program
      .command('trust')
      .description('review and accept changes to providers, commands, approvers and budgets')
      .option('-y, --yes', 'accept without asking')
      .option('--digest', 'only print the value for KICKOFF_TRUST'),
    'kickoff trust',
    async () => (await import('../commands/trust.js')).trust,
  );
  implement(
    program
      .command('run')
      .description('run the daemon in the foreground')
      .option('--once', 'work until nothing more can be done, then exit')
      .option('--dry-run', 'print the next actions and change nothing')
      .addOption(new Option('--log-format <format>', 'how to log').choices(['text', 'json']).default('text')),
    'kickoff run --once',
    async () => (await import('../commands/run.js')).run,
  );
  implement(
    program
      .command('doctor')
      .description('check git, signing, configuration, trust and each provider')
      .option('--probe', 'make one real call to each provider')
      .option('--json', 'print JSON'),
    'kickoff doctor --probe',
    async () => (await import('../commands/doctor.js')).doctor,
  );
  implement(
    program
      .command('demo')
      .description('run a whole kickoff in a scratch repository, with sample text')
      .addOption(new Option('--live', 'use your own providers').conflicts('local'))
      .option('--local', 'use a model inside this process')
      .option('--model <model>', 'for --local: hf:OWNER/REPO:QUANT or a .gguf file'),
    'kickoff demo',
    async () => (await import('../commands/demo.js')).demo,
  );
}
