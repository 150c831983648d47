import type { Command } from 'commander';
import { implement, wholeNumber } from '../action.js';

const steering = (): Promise<typeof import('../commands/steer.js')> => import('../commands/steer.js');
const deciding = (): Promise<typeof import('../commands/decide.js')> => import('../commands/decide.js');

export function defineProjects(program: Command): void {
  program.commandsGroup('Projects:');
  implement(
    program
      .command('new')
      .description('start a kickoff')
      .argument('<topic>')
      .option('--project <name>', "the project's name; made from the topic otherwise")
      .option('--task <id>', "the task ID that markers are named by; the project's name otherwise"),
    'kickoff new "Let customers export invoices" --project billing-export',
    async () => (await steering()).start,
  );
  implement(
    program
      .command('done')
      .description("drop a phase's marker")
      .argument('<project>')
      .argument('<phase>', '0 research, 1 meeting, 2 documents, 4 to close', wholeNumber(0, 4))
      .option('--output <path>', "the phase's output, if it is not in the usual place"),
    'kickoff done billing-export 0',
    async () => (await steering()).done,
  );
  implement(
    program
      .command('status')
      .description('show where everything stands, and what to type next')
      .argument('[project]')
      .option('--json', 'print JSON; with --watch, one line for each change')
      .option('-w, --watch', 'keep it up to date')
      .option('--all', 'list everything that is over, too'),
    'kickoff status billing-export',
    async () => (await import('../commands/status.js')).status,
  );
  const gate = (name: string, description: string): Command =>
    program
      .command(name)
      .description(description)
      .argument('<project>')
      .option('-y, --yes', 'sign without asking')
      .option('--key <file>', 'sign with this SSH key, or with the agent or token that holds this public key');
  implement(
    gate('approve', 'sign an approval of what the project asks for'),
    'kickoff approve billing-export',
    async () => (await deciding()).approve,
  );
  implement(
    gate('reject', 'send the documents back, with a reason').requiredOption('--reason <text>', 'what must change'),
    'kickoff reject billing-export --reason "Credit notes belong in scope"',
    async () => (await deciding()).reject,
  );
  implement(
    program
      .command('redo')
      .description('run a phase again; later phases become pending')
      .argument('<project>')
      .requiredOption('--phase <n>', '0 research, 1 meeting, 2 documents', wholeNumber(0, 2))
      .option('--note <text>', 'what to do differently'),
    'kickoff redo billing-export --phase 0 --note "Look at the mobile app too"',
    async () => (await steering()).redo,
  );
  const controls = {
    pause: 'hold a project or run, or everything',
    resume: 'go on after a pause',
    cancel: 'give up a project or run',
    retry: 'try what is blocked again; finished turns are not paid for twice',
  } as const;
  for (const kind of ['pause', 'resume', 'cancel', 'retry'] as const) {
    const command = program.command(kind).description(controls[kind]).argument('[name]', 'a project or run');
    implement(command, `kickoff ${kind} billing-export`, async () => (await steering()).control(kind));
  }
  implement(
    program
      .command('log')
      .description('show the transitions, from git')
      .argument('[project]')
      .option('-n, --limit <count>', 'show only the latest', wholeNumber(1, Number.MAX_SAFE_INTEGER))
      .option('--json', 'print JSON'),
    'kickoff log billing-export',
    async () => (await import('../commands/log.js')).log,
  );
}
