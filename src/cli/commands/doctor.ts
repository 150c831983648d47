import { problemsOf } from '../../config/load.js';
import { print, problemLines } from '../output.js';
import { inWorkspace } from '../session.js';

export const doctor = inWorkspace<{ probe?: boolean; json?: boolean }>(async ({ setup }) => {
  const problems = problemsOf(setup);
  print(problems.flatMap((problem) => problemLines(problem)).join('\n') || 'The configuration is valid and trusted.');
  return problems.length > 0 ? 1 : 0;
});
