import { oneLine } from '../../core/escape.js';
import { isProblem } from '../../core/problem.js';
import { Workspace } from '../../engine/workspace.js';
import type { Handler } from '../action.js';
import { type Check, type Finding, failed } from '../doctor/finding.js';
import { checkProviders } from '../doctor/providers.js';
import { checkApproval, checkConfiguration, checkGit, checkSigning } from '../doctor/repository.js';
import { checkService } from '../doctor/service.js';
import { paint, print, printJson } from '../output.js';

/** In the order in which they are shown. A new check is one function and one entry here. */
const CHECKS: readonly Check[] = [
  checkGit,
  checkSigning,
  checkConfiguration,
  checkApproval,
  checkService,
  checkProviders,
];

const COLOURS = { ok: paint.green, warning: paint.yellow, failed: paint.red };
const STATUS_WIDTH = 'warning '.length;

function render({ check, status, path, message, remedy }: Finding): string {
  const line = `${COLOURS[status](status.padEnd(STATUS_WIDTH))}${paint.bold(oneLine(check))}: ${oneLine(path ? `${path}: ${message}` : message)}`;
  return remedy ? `${line}\n${' '.repeat(STATUS_WIDTH)}${paint.dim(oneLine(remedy))}` : line;
}

export const doctor: Handler<{ probe?: boolean; json?: boolean }> = async ({ folder, options, signal }) => {
  const workspace = await Workspace.open(folder);
  const examination = { probe: options.probe ?? false, signal };
  const checks = isProblem(workspace)
    ? [failed('git', workspace)]
    : (await Promise.all(CHECKS.map((check) => check(workspace, examination)))).flat();
  const ok = checks.every(({ status }) => status !== 'failed');
  if (options.json) printJson({ version: 1, ok, checks });
  else print(checks.map(render).join('\n'));
  return ok ? 0 : 1;
};
