import { isProblem } from '../../core/problem.js';
import { examineService } from '../../engine/service.js';
import { type Check, failed, passed } from './finding.js';

export const checkService: Check = async (workspace) => {
  const found = examineService(workspace);
  if (found === undefined) return [];
  return [isProblem(found) ? failed('service', found) : passed('service', `${found} is installed.`)];
};
