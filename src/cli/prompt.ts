import { type Problem, problem } from '../core/problem.js';

export function hasTerminal(): boolean {
  return process.stdin.isTTY === true && process.stderr.isTTY === true;
}

/** Asks for a yes. Without a terminal nothing prompts, and only `--yes` says it. */
export async function confirm(message: string, yes: boolean | undefined): Promise<Problem | undefined> {
  if (yes) return undefined;
  if (!hasTerminal())
    return problem(
      'usage',
      null,
      'There is no terminal to ask on, so nothing was done.',
      'Read the above, then add --yes.',
    );
  const prompts = await import('@clack/prompts');
  const answer = await prompts.confirm({ message, initialValue: false, output: process.stderr });
  return answer === true
    ? undefined
    : problem('declined', null, 'Nothing was done.', 'Run the command again when you are ready.');
}
