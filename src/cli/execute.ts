import { constants } from 'node:os';
import { oneLine } from '../core/escape.js';
import { isProblem, messageOf, type Problem, problem } from '../core/problem.js';
import { codeOf } from '../repo/files.js';

import { printProblem } from './output.js';

function asProblem(error: unknown): Problem {
  if (!/^E[A-Z]+$/.test(codeOf(error) ?? '')) throw error;
  return problem(
    'system_error',
    null,
    oneLine(messageOf(error), 500),
    'Check disk space, permissions and "git fsck", then try again.',
  );
}

/** Runs a command to its exit status. The first signal stops it cleanly, the second at once. */
export async function execute(run: (signal: AbortSignal) => Promise<number | Problem>): Promise<void> {
  const stopping = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(name, () => (stopping.signal.aborted ? process.exit(128 + constants.signals[name]) : stopping.abort()));
  }
  const result = await run(stopping.signal).catch(asProblem);
  if (isProblem(result)) printProblem(result);
  const status = isProblem(result) ? (result.code === 'usage' ? 2 : 1) : result;
  // Exits once the output is written, without waiting for libraries' timers and idle connections.
  await Promise.all(
    [process.stdout, process.stderr].map((stream) => new Promise((resolve) => stream.write('', resolve))),
  );
  process.exit(status);
}
