import fs from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseEnv } from 'node:util';
import Mustache from 'mustache';
import { problemsOf } from '../config/load.js';
import { userFolder } from '../config/user.js';
import { oneLine } from '../core/escape.js';
import { digest, slug } from '../core/names.js';
import { isProblem, type Problem, problem } from '../core/problem.js';
import { runProcess } from '../providers/process.js';
import { findProgram } from '../providers/programs.js';
import { bytesAt, removeFile, writeAtomically } from '../repo/files.js';
import { lockHolder } from '../repo/lock.js';
import { packagePath } from '../repo/package.js';
import { alreadyRunning } from './daemon.js';
import { SERVICE_MANAGERS, type Service, type ServiceManager } from './service-managers.js';
import type { Workspace } from './workspace.js';

export interface Installation {
  /** The unit or the agent. */
  readonly file: string;
  /** Where the service finds keys and webhook URLs. None is ever copied there, or into the unit. */
  readonly secretsFile: string;
  /** The variables that the configuration names and that file does not set. */
  readonly missing: readonly string[];
  readonly advice: readonly string[];
}

/** They decide which programs, trust and log-ins the daemon finds, and hold no secret. */
const PASSED = /^(LANG|TZ|XDG_(CONFIG|DATA|CACHE)_HOME|NODE_PATH|NODE_EXTRA_CA_CERTS|CODEX_HOME|CLAUDE_CONFIG_DIR)$/;
const SEAL = /version 1, [0-9a-f]{12}/;
const STOP_SECONDS = 70;

function findManager(): ServiceManager | Problem {
  return (
    SERVICE_MANAGERS.find(({ program }) => findProgram(program, process.env)) ??
    problem(
      'no_service_manager',
      null,
      'Neither systemctl nor launchctl is on PATH.',
      'Have your own supervisor keep "kickoff run" running, or call "kickoff run --once" from cron.',
    )
  );
}

function nameOf(root: string): string {
  const label = slug(basename(root).replace(/[^A-Za-z0-9]+/g, ' '), 24);
  return ['kickoffd', label, digest(root, 8)].filter(Boolean).join('-');
}

function secretsFileOf(name: string): string {
  return resolve(userFolder(), 'service', `${name}.env`);
}

/** A link on PATH outlives an upgrade that removes the versioned folder behind it, unless it is one shell's own. */
function nodeProgram(): string {
  const link = findProgram('node', process.env);
  return link && !link.includes('multishells') && fs.realpathSync(link) === process.execPath ? link : process.execPath;
}

function serviceOf(root: string): Service {
  const { env } = process;
  const name = nameOf(root);
  const folders = [...(env.PATH ?? '').split(delimiter).filter(isAbsolute), dirname(process.execPath)];
  const variables = Object.entries({
    PATH: [...new Set(folders)].join(delimiter),
    KICKOFF_HOME: resolve(userFolder()),
    ...Object.fromEntries(Object.entries(env).filter(([key, value]) => value && PASSED.test(key))),
  }) as [string, string][];
  const daemon = [packagePath('dist/kickoff.cjs'), '-C', root, 'run'];
  return { name, root, variables, command: [nodeProgram(), `--env-file=${secretsFileOf(name)}`, ...daemon] };
}

/** A file carries a fingerprint of the rest of it, which shows whether a person has edited it. */
function sealed(text: string): string {
  return text.replace(SEAL, `version 1, ${digest(text.replace(SEAL, ''))}`);
}

function isEdited(text: string): boolean {
  return !SEAL.test(text) || sealed(text) !== text;
}

function render(manager: ServiceManager, service: Service): string {
  const template = fs.readFileSync(packagePath('templates/service', manager.template), 'utf8');
  const values = { ...manager.values(service), name: service.name, seal: `version 1, ${digest('')}` };
  return sealed(Mustache.render(template, values, {}, { escape: String }));
}

async function ask({ program }: ServiceManager, args: readonly string[]): Promise<Problem | undefined> {
  const command = [findProgram(program, process.env) ?? program, ...args];
  const result = await runProcess({ command, cwd: homedir(), env: process.env, timeoutSeconds: STOP_SECONDS });
  if (result.exitCode === 0) return undefined;
  const cause = result.timedOut
    ? 'no answer in time'
    : oneLine(result.stderr || result.stdout || 'no cause given', 300);
  return problem(
    'service_failed',
    null,
    `"${program} ${args.join(' ')}" failed: ${cause}`,
    'Run this in a login session of your own, not through su or sudo.',
  );
}

/** Gives the manager's complaint only if a daemon still runs: it also complains of a service that is not loaded. */
async function stop(manager: ServiceManager, { repository }: Workspace): Promise<Problem | undefined> {
  const failure = await ask(manager, manager.stop(nameOf(repository.root)));
  const runs = (): boolean => lockHolder(repository)?.role === 'daemon';
  const patience = Date.now() + (manager.stopsLater && !failure ? STOP_SECONDS * 1000 : 0);
  while (runs() && Date.now() < patience) await sleep(100);
  return runs() ? failure : undefined;
}

function variablesIn(value: unknown): string[] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, child]) =>
    key.endsWith('Env') && typeof child === 'string' ? [child] : variablesIn(child),
  );
}

/** Makes the file of secrets unless it is there, and gives the variables that it lacks. */
function prepareSecrets(file: string, { setup }: Workspace): string[] {
  const named = [...new Set(variablesIn(setup.config))];
  if (!fs.existsSync(file)) {
    fs.mkdirSync(dirname(file), { recursive: true });
    const lines = ['# NAME=value, one a line. Run "kickoff service install" again after a change.'];
    fs.writeFileSync(file, `${[...lines, ...named.map((name) => `# ${name}=`)].join('\n')}\n`, { mode: 0o600 });
  }
  const set = parseEnv(fs.readFileSync(file, 'utf8')) as Record<string, string | undefined>;
  return named.filter((name) => !set[name]);
}

function refusalOf(workspace: Workspace, file: string, before: string | undefined): Problem | undefined {
  if (packagePath().split(/[\\/]/).includes('_npx')) {
    const message = "This kickoffd runs from npx's cache, which npm may clear.";
    return problem('not_installed', null, message, 'Install it with "npm install -g", and run that one.');
  }
  if (before !== undefined && isEdited(before)) {
    const remedy = 'Run "kickoff service uninstall", which keeps a copy, and install again.';
    return problem('service_edited', null, `${file} has changes of your own, so it is not replaced.`, remedy);
  }
  const holder = before === undefined ? lockHolder(workspace.repository) : undefined;
  return problemsOf(workspace.setup)[0] ?? (holder?.role === 'daemon' ? alreadyRunning(holder) : undefined);
}

/** The unit or agent that `installService` would write. */
export function serviceText({ repository }: Workspace): string | Problem {
  const manager = findManager();
  return isProblem(manager) ? manager : render(manager, serviceOf(repository.root));
}

/** Has this user's service manager keep the daemon running. Doing it again updates and restarts the service. */
export async function installService(workspace: Workspace): Promise<Installation | Problem> {
  const manager = findManager();
  if (isProblem(manager)) return manager;
  const service = serviceOf(workspace.repository.root);
  const { name } = service;
  const file = manager.file(name);
  const before = bytesAt(file)?.toString();
  const refusal =
    refusalOf(workspace, file, before) ?? (before === undefined ? undefined : await stop(manager, workspace));
  if (refusal) return refusal;
  const secretsFile = secretsFileOf(name);
  const missing = prepareSecrets(secretsFile, workspace);
  if (manager.logFile) fs.mkdirSync(dirname(manager.logFile(name)), { recursive: true });
  writeAtomically(file, render(manager, service));
  for (const args of manager.start(name, file)) {
    const failure = await ask(manager, args);
    if (!failure) continue;
    // Left there, it would start at the next login although the installation failed.
    if (before === undefined) removeFile(file);
    return failure;
  }
  return { file, secretsFile, missing, advice: manager.advice(name) };
}

/** The installed service's file, or why it cannot start, as after an upgrade that moved Node. Nothing if there is none. */
export function examineService({ repository }: Workspace): string | Problem | undefined {
  const manager = findManager();
  if (isProblem(manager)) return undefined;
  const file = manager.file(nameOf(repository.root));
  const text = bytesAt(file)?.toString();
  if (text === undefined) return undefined;
  const [program, ...args] = manager.commandIn(text);
  const files = args.map((argument) => argument.replace(/^--env-file=/, '')).filter(isAbsolute);
  const lost = program && !findProgram(program, process.env) ? program : files.find((path) => !fs.existsSync(path));
  if (lost === undefined) return file;
  const message = `The service cannot start: ${lost} is missing or cannot be run.`;
  return problem('service_broken', file, message, 'Run "kickoff service install" again.');
}

/** Stops and removes the service. The file of secrets stays, and so does a copy of a unit that a person edited. */
export async function uninstallService(workspace: Workspace): Promise<{ removed?: string; kept: string[] } | Problem> {
  const manager = findManager();
  if (isProblem(manager)) return manager;
  const name = nameOf(workspace.repository.root);
  const file = manager.file(name);
  const text = bytesAt(file)?.toString();
  if (text === undefined) return { kept: [] };
  const failure = await stop(manager, workspace);
  if (failure) return failure;
  const copy = join(dirname(secretsFileOf(name)), `${digest(text, 8)}-${basename(file)}`);
  if (isEdited(text)) writeAtomically(copy, text);
  removeFile(file);
  for (const args of manager.afterRemoval) await ask(manager, args);
  return { removed: file, kept: [secretsFileOf(name), copy].filter((path) => fs.existsSync(path)) };
}
