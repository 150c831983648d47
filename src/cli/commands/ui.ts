import { once } from 'node:events';
import { resolve } from 'node:path';
import { isProblem } from '../../core/problem.js';
import { servePage } from '../../web/server.js';
import { logger, print, printProblem, tell, tint } from '../output.js';
import { inWorkspace } from '../session.js';

export const ui = inWorkspace<{ port?: number; key?: string }>(async (workspace, { options, signal }) => {
  const page = await servePage(workspace, {
    port: options.port ?? 0,
    key: options.key && resolve(options.key),
    onActivity: logger('text'),
    onFault: printProblem,
  });
  if (isProblem(page)) return page;
  print(page.address);
  tell(tint.dim('Whoever has this address can approve with your key. Ctrl-C stops the page.'));
  if (!signal.aborted) await once(signal, 'abort');
  await page.close();
  return 0;
});
