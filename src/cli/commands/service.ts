import { oneLine } from '../../core/escape.js';
import { isProblem } from '../../core/problem.js';
import { installService, serviceText, uninstallService } from '../../engine/service.js';
import { print } from '../output.js';
import { inWorkspace } from '../session.js';

export const install = inWorkspace<{ print?: boolean }>(async (workspace, { options }) => {
  const result = options.print ? serviceText(workspace) : await installService(workspace);
  if (isProblem(result)) return result;
  if (typeof result === 'string') {
    print(result.trimEnd());
    return 0;
  }
  const { file, secretsFile, missing, advice } = result;
  const secrets = missing.length > 0 ? `Set ${missing.join(', ')} in` : 'Keys and webhook URLs go in';
  const lines = [
    `Installed and started ${file}`,
    `It does not see this shell's variables. ${secrets} ${secretsFile}; install again to restart it.`,
    ...advice,
  ];
  for (const line of lines) print(oneLine(line));
  return 0;
});

export const uninstall = inWorkspace(async (workspace) => {
  const result = await uninstallService(workspace);
  if (isProblem(result)) return result;
  print(result.removed ? oneLine(`Stopped and removed ${result.removed}`) : 'This repository has no service.');
  for (const path of result.kept) print(oneLine(`Kept ${path}`));
  return 0;
});
