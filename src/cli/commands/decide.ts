import { resolve } from 'node:path';
import { oneLine, printable } from '../../core/escape.js';
import { isProblem } from '../../core/problem.js';
import { type Ballot, openBallot, signDecision, type Verdict } from '../../engine/approvals.js';
import type { Handler } from '../action.js';
import { paint, print, progress } from '../output.js';
import { confirm, hasTerminal } from '../prompt.js';
import { carryOut, inWorkspace } from '../session.js';

function section(title: string, lines: readonly string[]): string[] {
  return lines.length === 0 ? [] : ['', paint.bold(title), ...lines.map((line) => `  ${line}`)];
}

function diffLines(diff: string): string[] {
  if (diff === '') return ['Nothing.'];
  const colour = (line: string): string =>
    line.startsWith('+') ? paint.green(line) : line.startsWith('-') ? paint.red(line) : line;
  return printable(diff).trimEnd().split('\n').map(colour);
}

export function renderBallot({ project, gate, plan, documents, openItems, advice, changes }: Ballot): string {
  const lines = (text = ''): string[] => (text ? printable(text).trim().split('\n') : []);
  const bullets = (items: readonly string[] = []): string[] => items.map((item) => `- ${oneLine(item)}`);
  return [
    paint.bold(oneLine(`${project.project}: ${project.topic}`)),
    paint.dim(`${gate.phase === 3 ? 'Final approval' : `Review of phase ${gate.phase}`}, attempt ${gate.attempt}`),
    ...section('Research', plan ? [] : lines(documents[0]?.text.slice(0, 3000))),
    ...section('Goal', lines(plan?.goal)),
    ...section('Scope', lines(plan?.scope)),
    ...section('Decisions', bullets(plan?.decisions)),
    ...section('Team', plan ? [`${plan.team}, with ${plan.tasks} ${plan.tasks === 1 ? 'task' : 'tasks'}`] : []),
    ...section('Open items', bullets(openItems)),
    ...section('Advice from reviews', lines(advice?.slice(0, 4000))),
    ...section('Changed since the last request', changes === null ? [] : diffLines(changes)),
    ...section(
      'You sign exactly these versions',
      documents.map(({ path, id }) => `${id.slice(0, 12)} ${oneLine(path)}`),
    ),
    '',
  ].join('\n');
}

function deciding(decision: Verdict['decision']): Handler<{ yes?: boolean; key?: string; reason?: string }> {
  return inWorkspace(async (workspace, { args: [name = ''], options, signal }) => {
    const ballot = await openBallot(workspace, name, { signal, onActivity: progress });
    if (isProblem(ballot)) return ballot;
    print(renderBallot(ballot));
    const question =
      decision === 'reject'
        ? 'Send it back?'
        : ballot.gate.phase === 3
          ? 'Start implementation as planned?'
          : 'Go on to the next phase?';
    const refusal = await confirm(question, options.yes);
    if (refusal) return refusal;
    const verdict = {
      decision,
      reason: options.reason,
      key: options.key && resolve(options.key),
      interactive: hasTerminal(),
    };
    return carryOut(workspace, await signDecision(workspace, ballot, verdict), { signal });
  });
}

export const approve = deciding('approve');
export const reject = deciding('reject');
