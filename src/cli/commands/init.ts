import { existsSync } from 'node:fs';
import { oneLine } from '../../core/escape.js';
import { CONFIG_FILE } from '../../core/paths.js';
import { isProblem } from '../../core/problem.js';
import { initialise } from '../../engine/setup.js';
import { planSkills, SKILL_FOLDERS } from '../../engine/skills.js';
import { detectProviders } from '../../providers/detect.js';
import type { Choices } from '../interview.js';
import { paint, print } from '../output.js';
import { hasTerminal } from '../prompt.js';
import { inWorkspace } from '../session.js';

interface Options {
  readonly yes?: boolean;
  readonly detect: boolean;
  readonly skills?: boolean;
  readonly language?: Choices['language'];
}

export const init = inWorkspace<Options>(async (workspace, { options, signal }) => {
  const { repository } = workspace;
  const found = options.detect ? await detectProviders(process.env) : [];
  const isNew = !existsSync(repository.path(CONFIG_FILE));
  const skills = planSkills(repository);
  const given: Choices = { providers: found, language: options.language ?? 'auto', skills: options.skills ?? false };
  const open = {
    providers: isNew && found.length > 0,
    language: isNew && options.language === undefined,
    skills: options.skills === undefined && skills.files.size > 0,
  };
  const asks = !options.yes && hasTerminal() && Object.values(open).includes(true);
  const chosen = asks ? await (await import('../interview.js')).interview(given, open, signal) : given;
  if (!chosen) return 1;

  const result = await initialise(workspace, {
    providers: Object.fromEntries(chosen.providers.map(({ name, config }) => [name, config])),
    language: chosen.language,
    files: chosen.skills ? skills.files : undefined,
  });
  if (isProblem(result)) return result;
  const { written, commit } = result;
  for (const { name, found: how } of chosen.providers) print(`Found ${paint.bold(name)}: ${oneLine(how)}`);
  if (!isNew && (found.length > 0 || options.language)) print(`${CONFIG_FILE} is left as it is.`);
  if (isNew && chosen.providers.length === 0)
    print(`No provider is listed, so every phase is done by hand. Add one in ${CONFIG_FILE}.`);
  print(
    written.length > 0
      ? `Wrote ${written.length} ${written.length === 1 ? 'file' : 'files'}${commit ? `, committed as ${commit.slice(0, 7)}` : ''}.`
      : 'Everything is in place.',
  );
  if (chosen.skills) {
    const folders = SKILL_FOLDERS.filter((folder) => written.some((path) => path.startsWith(`${folder}/`)));
    if (folders.length > 0) print(`The skills are in ${folders.join(' and ')}.`);
    for (const { path, reason } of skills.passedOver) print(`Left ${path} alone. ${reason}`);
  }
  print(`Your approval key: ${result.publicKey}`);
  print(`Next: ${paint.cyan(result.trusted ? 'kickoff new "<topic>"' : 'kickoff trust')}`);
  return 0;
});
