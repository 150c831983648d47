import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { distrust } from '../../config/load.js';
import { eventPath } from '../../core/events.js';
import { CONFIG_FILE, projectPaths } from '../../core/paths.js';
import { isProblem, type Problem, problem } from '../../core/problem.js';
import type { ProjectReport } from '../../core/report.js';
import type { Activity } from '../../engine/activity.js';
import { openBallot, signDecision } from '../../engine/approvals.js';
import { initialise } from '../../engine/setup.js';
import { readStatus } from '../../engine/status.js';
import { submit } from '../../engine/submit.js';
import { Workspace } from '../../engine/workspace.js';
import { DEFAULT_LOCAL_MODEL, detectProviders } from '../../providers/detect.js';
import { findLibrary, INSTALL_LIBRARY } from '../../providers/llama.js';
import { resolveCommand } from '../../providers/process.js';
import { git } from '../../repo/git.js';
import { packagePath } from '../../repo/package.js';
import type { Call, Handler } from '../action.js';
import { activityLine, paint, print } from '../output.js';
import { renderBallot } from './decide.js';

type Options = { live?: boolean; local?: boolean; model?: string };

const PROJECT = 'billing-export';
const TOPIC = 'Let customers export a year of invoices as CSV';
/** On a CPU one answer can take longer than the usual timeout, and six cycles most of an hour. */
const LOCAL_SETTINGS = '\ndebate: { timeout: 1800 }\nkickoff: { cycles: 2 }\n';

/** The trusted providers of the repository that the command was typed in, else whatever is found on this machine. */
async function ownProviders(folder: string): Promise<object | Problem> {
  const workspace = await Workspace.open(folder);
  if (!isProblem(workspace)) {
    const { setup, repository } = workspace;
    const entries = Object.entries(setup.config.providers).flatMap(([name, config]): [string, object][] => {
      if (config.kind !== 'command') return [[name, config]];
      const trusted = !distrust(config.command, repository.root, setup.trusted);
      return trusted ? [[name, { ...config, command: resolveCommand(config.command, repository.root) }]] : [];
    });
    if (entries.length > 0) return Object.fromEntries(entries);
  }
  const found = await detectProviders(process.env);
  if (found.length > 0) return Object.fromEntries(found.map(({ name, config }) => [name, config]));
  return problem(
    'no_provider',
    null,
    'No provider was found.',
    'Install claude, codex or gemini, set an API key, start Ollama, or try "kickoff demo --local".',
  );
}

async function providersFor({ options: { live, local, model }, folder }: Call<Options>): Promise<object | Problem> {
  if (model && !local) return problem('usage', null, '--model goes with --local.', 'Add --local.');
  if (live) return ownProviders(folder);
  if (local && !findLibrary())
    return problem('provider_missing', null, 'node-llama-cpp is not installed.', INSTALL_LIBRARY);
  if (local)
    return {
      local: { kind: 'local', model: model && fs.existsSync(model) ? resolve(model) : (model ?? DEFAULT_LOCAL_MODEL) },
    };
  return { sample: { kind: 'command', command: [process.execPath, packagePath('examples', 'sample-speaker.mjs')] } };
}

/** A repository with a little code in it, and an approval key and trust of its own. */
async function createScratch(providers: object, { local }: Options): Promise<Workspace | Problem> {
  const scratch = fs.mkdtempSync(join(tmpdir(), 'kickoff-demo-'));
  const root = join(scratch, 'shop');
  Object.assign(process.env, {
    KICKOFF_HOME: join(scratch, 'settings'),
    GIT_CONFIG_GLOBAL: devNull,
    GIT_CONFIG_NOSYSTEM: '1',
  });
  fs.cpSync(packagePath('examples', 'shop'), root, { recursive: true });
  const steps = [
    ['init', '-b', 'main'],
    ['config', 'user.name', 'Demo'],
    ['config', 'user.email', 'demo@localhost'],
    ['add', '.'],
    ['commit', '-m', 'Add the shop'],
  ];
  for (const step of steps) await git(root, step);
  const workspace = await Workspace.open(root);
  if (isProblem(workspace)) return workspace;
  const result = await initialise(workspace, { providers });
  if (isProblem(result)) return result;
  if (local) {
    fs.appendFileSync(join(root, CONFIG_FILE), LOCAL_SETTINGS);
    await git(root, ['commit', '-am', 'Allow for a slow model']);
  }
  return workspace;
}

function show(line: string): void {
  const text = line.startsWith('{') ? activityLine(JSON.parse(line) as Activity) : line;
  if (text) print(text);
}

async function awaitRest(workspace: Workspace, isOver: () => boolean): Promise<ProjectReport | undefined> {
  while (!isOver()) {
    const [project] = (await readStatus(workspace)).projects;
    if (project && project.state !== 'running') return project;
    await sleep(200);
  }
  return undefined;
}

async function play(workspace: Workspace, signal: AbortSignal, isOver: () => boolean): Promise<number | Problem> {
  const { repository } = workspace;
  const request = eventPath(PROJECT, 'kickoff');
  print(paint.bold(`\nDropping ${request}: "${TOPIC}"`));
  fs.writeFileSync(repository.path(request), `${TOPIC}\n`);
  const project = await awaitRest(workspace, isOver);
  if (project?.state !== 'approval') {
    return (
      project?.problems[0] ??
      problem('demo_stopped', null, 'The demo stopped before the approval request.', `Look at ${repository.root}.`)
    );
  }
  print(
    paint.bold(
      `\nThe daemon now waits for a person. The demo signs with its own scratch key: kickoff approve ${PROJECT}\n`,
    ),
  );
  const ballot = await openBallot(workspace, PROJECT);
  if (isProblem(ballot)) return ballot;
  print(renderBallot(ballot));
  const approved = await submit(workspace, await signDecision(workspace, ballot, { decision: 'approve' }), { signal });
  if (isProblem(approved)) return approved;
  print(paint.bold(`\nThe files are in ${repository.root}`));
  for (const path of [...project.outputs, projectPaths.request(PROJECT), projectPaths.task(PROJECT)])
    print(`  ${path}`);
  print(`\nOn your own repository: ${paint.cyan('kickoff init')}`);
  return 0;
}

export const demo: Handler<Options> = async (call) => {
  const providers = await providersFor(call);
  const workspace = isProblem(providers) ? providers : await createScratch(providers, call.options);
  if (isProblem(workspace)) return workspace;
  const { root } = workspace.repository;
  const isSample = !call.options.live && !call.options.local;
  print(
    isSample
      ? 'The speakers are a script that prints sample text. No model is called.'
      : `The speakers are: ${Object.keys(providers).join(', ')}.`,
  );
  const daemon = spawn(process.execPath, [process.argv[1] as string, '-C', root, 'run', '--log-format', 'json'], {
    stdio: ['ignore', 'inherit', 'pipe'],
  });
  const closed = once(daemon, 'close');
  const lines = createInterface(daemon.stderr).on('line', show);
  await Promise.race([once(lines, 'line'), closed]);
  try {
    return await play(workspace, call.signal, () => call.signal.aborted || daemon.exitCode !== null);
  } finally {
    lines.off('line', show);
    daemon.kill();
    await closed;
  }
};
