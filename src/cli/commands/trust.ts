import { oneLine, printable } from '../../core/escape.js';
import { isProblem } from '../../core/problem.js';
import { grantTrust, trustRequest } from '../../engine/setup.js';
import { paint, print } from '../output.js';
import { confirm } from '../prompt.js';
import { inWorkspace } from '../session.js';

const MOST_LINES = 200;

function marked(text: string, mark: string, colour: (line: string) => string): string[] {
  const lines = text === '' ? [] : printable(text).trimEnd().split('\n');
  const more =
    lines.length > MOST_LINES ? [`  … and ${lines.length - MOST_LINES} more lines: read the file itself`] : [];
  return [...lines.slice(0, MOST_LINES).map((line) => colour(`  ${mark} ${line}`)), ...more];
}

export const trust = inWorkspace<{ yes?: boolean; digest?: boolean }>(async (workspace, { options }) => {
  const request = trustRequest(workspace);
  if (isProblem(request)) return request;
  if (options.digest) {
    print(request.digest);
    return 0;
  }
  for (const { name, before, after } of request.changes) {
    print(
      [paint.bold(oneLine(name)), ...marked(before, '-', paint.red), ...marked(after, '+', paint.green), ''].join('\n'),
    );
  }
  const changed = request.changes.length > 0;
  const refusal = changed
    ? await confirm('Let this run commands, spend money and approve as shown?', options.yes)
    : undefined;
  if (refusal) return refusal;
  grantTrust(workspace, request);
  print(`${changed ? 'Trusted.' : 'Nothing has changed.'} For a CI job: KICKOFF_TRUST=${request.digest}`);
  return 0;
});
