import { existsSync } from 'node:fs';
import { CONFIG_FILE } from '../../core/paths.js';
import { isProblem } from '../../core/problem.js';
import { initialise } from '../../engine/setup.js';
import { detectProviders } from '../../providers/detect.js';
import { paint, print } from '../output.js';
import { inWorkspace } from '../session.js';

export const init = inWorkspace<{ yes?: boolean; detect: boolean }>(async (workspace, { options }) => {
  const found = options.detect ? await detectProviders(process.env) : [];
  const isNew = !existsSync(workspace.repository.path(CONFIG_FILE));
  const result = await initialise(workspace, {
    providers: Object.fromEntries(found.map(({ name, config }) => [name, config])),
  });
  if (isProblem(result)) return result;
  for (const { name, found: how } of found)
    print(`Found ${paint.bold(name)}: ${how}${isNew ? '' : ` (${CONFIG_FILE} is left as it is)`}`);
  if (isNew && found.length === 0)
    print(`No provider is listed, so every phase is done by hand. Add one in ${CONFIG_FILE}.`);
  print(
    result.written.length > 0
      ? `Wrote ${result.written.length} files${result.commit ? ` and committed them as ${result.commit.slice(0, 7)}` : ''}.`
      : 'Everything is in place.',
  );
  print(`Your approval key: ${result.publicKey}`);
  print(`Next: ${paint.cyan(result.trusted ? 'kickoff new "<topic>"' : 'kickoff trust')}`);
  return 0;
});
