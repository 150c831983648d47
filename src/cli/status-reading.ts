import { once } from 'node:events';
import { isProblem, messageOf, type Problem } from '../core/problem.js';
import { inspect, type Status } from '../engine/status.js';
import { groundsOf } from '../engine/status-grounds.js';
import { memoiseStatus } from '../engine/status-memo.js';
import { Workspace } from '../engine/workspace.js';
import type { Handler } from './action.js';
import { print, tell } from './output.js';
import { inWorkspace } from './session.js';

const HOME_AND_CLEAR = '\u001b[H\u001b[J';

/** Reads the status from the repository, and keeps it for the next command. */
export async function readAfresh(folder: string): Promise<Status | Problem> {
  const from = Date.now();
  const workspace = await Workspace.open(folder);
  if (isProblem(workspace)) return workspace;
  const inspection = await inspect(workspace);
  memoiseStatus(folder, inspection.status, groundsOf(workspace, inspection, from));
  return inspection.status;
}

/** Shows the status again whenever it reads differently: in place on a terminal, one after another in a pipe. */
export function watching(render: (status: Status) => Promise<string>): Handler<object> {
  return inWorkspace(async (workspace, { signal }) => {
    const { Monitor } = await import('../web/monitor.js');
    const monitor = new Monitor(workspace, (error) => tell(messageOf(error)));
    const { stdout } = process;
    let shown = '';
    const show = async (): Promise<void> => {
      const text = await render(await monitor.lastStatus());
      if (text !== shown)
        print(stdout.isTTY ? HOME_AND_CLEAR + text.split('\n', stdout.rows - 1 || undefined).join('\n') : text);
      shown = text;
    };
    await monitor.follow(() => void show(), signal);
    if (!signal.aborted) await Promise.race([once(signal, 'abort'), once(stdout, 'error')]);
    await monitor.close();
    return 0;
  });
}
