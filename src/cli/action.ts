import { type Command, InvalidArgumentError } from 'commander';
import type { Problem } from '../core/problem.js';

/** What a command is called with. */
export interface Call<Options = object> {
  readonly folder: string;
  readonly args: readonly string[];
  readonly options: Options;
  /** Aborted by the first SIGINT or SIGTERM. */
  readonly signal: AbortSignal;
}

/** Gives the exit status, or a problem: 2 for wrong usage, 1 for any other. */
export type Handler<Options> = (call: Call<Options>) => Promise<number | Problem>;

/** Adds a command's example to its help, and its lazily loaded handler. */
export function implement<Options>(command: Command, example: string, load: () => Promise<Handler<Options>>): void {
  command.addHelpText('after', `\nExample:\n  ${example}`).action(async () => {
    const [{ execute }, handler] = await Promise.all([import('./execute.js'), load()]);
    const folder = (command.optsWithGlobals().C as string | undefined) ?? process.cwd();
    await execute((signal) =>
      handler({ folder, args: command.processedArgs, options: command.opts() as Options, signal }),
    );
  });
}

export function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
  };
}

export function seconds(text: string): number {
  if (Number(text) > 0 && Number(text) <= 86_400) return Number(text);
  throw new InvalidArgumentError('It must be a number of seconds, above 0 and at most 86400.');
}

export function list(text: string): string[] {
  return text.split(/[\s,]+/).filter(Boolean);
}
