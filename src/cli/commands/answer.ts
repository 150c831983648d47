import { isProblem, type Problem, problem } from '../../core/problem.js';
import { answerRequest } from '../../engine/requests.js';
import { readStatus, type Status } from '../../engine/status.js';
import { followIdea } from '../clarification.js';
import { hasTerminal } from '../prompt.js';
import { inWorkspace } from '../session.js';

function theOneWaiting({ runs }: Status): string | Problem {
  const waiting = runs.filter(({ question }) => question !== undefined).map(({ run }) => run);
  if (waiting.length > 1) return problem('usage', null, `${waiting.join(', ')} wait for an answer.`, 'Name one.');
  return waiting[0] ?? problem('no_question', null, 'Nothing is waiting for an answer.', 'See "kickoff status".');
}

export const answer = inWorkspace(async (workspace, { args: [first, second], signal }) => {
  const status = await readStatus(workspace);
  // A mistyped ID must not be taken for the answer.
  const isNamed = first !== undefined && (second !== undefined || /^idea-\d/i.test(first));
  const run = isNamed ? first : theOneWaiting(status);
  if (isProblem(run)) return run;
  const text = isNamed ? second : first;
  const request = answerRequest(status, run, text ?? '?');
  if (text !== undefined || isProblem(request)) return followIdea(workspace, request, signal);
  return hasTerminal()
    ? followIdea(workspace, { ...request, files: [] }, signal)
    : problem('usage', null, 'There is no terminal to ask on.', `Give the answer: kickoff answer ${run} "<answer>"`);
});
