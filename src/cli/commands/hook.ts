import { resolve } from 'node:path';
import { CONFIG_FILE } from '../../core/paths.js';
import { isProblem, problem } from '../../core/problem.js';
import { setHook } from '../../triggers/push-hook.js';
import { print } from '../output.js';
import { inWorkspace } from '../session.js';

export const hook = inWorkspace(async ({ repository, setup }, { args: [action, folder] }) => {
  const { remote } = setup.config.git;
  const url = remote && (repository.setting(`remote.${remote}.url`) ?? remote);
  const target = folder === undefined ? url : resolve(folder);
  if (!target || (!remote && action === 'install'))
    return problem('no_remote', CONFIG_FILE, 'No git.remote is trusted.', 'Set it, and run "kickoff trust".');
  const path = await setHook(repository, target, action === 'install');
  if (isProblem(path)) return path;
  print(action === 'install' ? `${path} now wakes this clone's daemon.` : `${path} no longer wakes this clone.`);
  return 0;
});
