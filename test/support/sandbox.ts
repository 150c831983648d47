import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { stringify } from 'yaml';
import type { ProjectReport, Status } from '../../src/index.js';

export const PACKAGE = resolve(import.meta.dirname, '../..');
export const COMMAND = join(PACKAGE, 'dist/kickoff.cjs');

/** All that a sandbox's PATH offers beside node, so that no model client on this machine can be found. */
const PROGRAMS = [
  'git',
  'ssh-keygen',
  'ssh-agent',
  'ssh-add',
  'sh',
  'cat',
  'sed',
  'tr',
  'sleep',
  'ps',
  'uname',
  'basename',
  'dirname',
];

export interface Finished {
  readonly code: number | null;
  readonly signal: NodeJS.Signals | null;
  readonly stdout: string;
  readonly stderr: string;
}

export interface Running {
  readonly child: ChildProcess;
  readonly finished: Promise<Finished>;
  /** Standard output and error so far. */
  output(): string;
  stop(signal?: NodeJS.Signals): Promise<Finished>;
}

export interface LaunchOptions {
  readonly env?: Record<string, string>;
  readonly input?: string;
  /** In a process group of its own, so that it can be killed together with its git processes. */
  readonly detached?: boolean;
}

/** Waits until a probe gives something, and gives that. */
export async function until<T>(
  probe: () => T | Promise<T>,
  what = String(probe),
  timeoutMs = 45_000,
): Promise<NonNullable<Exclude<T, false>>> {
  for (const end = Date.now() + timeoutMs; Date.now() < end; await sleep(40)) {
    const value = await probe();
    if (value) return value as NonNullable<Exclude<T, false>>;
  }
  throw new Error(`Timed out waiting for ${what}`);
}

/** A real repository with a scratch HOME, an empty environment and a PATH of its own. It needs no test runner. */
export class Sandbox {
  /** Holds the repository, the home folder and anything that a test keeps outside both. */
  readonly base = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'kickoffd-test-')));
  readonly env: Record<string, string>;
  root = join(this.base, 'repo');
  private readonly children = new Set<Running>();

  /** With `origin`, a clone of that repository; otherwise an empty one on `main`. */
  constructor(origin?: string, gitOptions: string[] = []) {
    const [home, bin] = [join(this.base, 'home'), join(this.base, 'bin')];
    for (const folder of [home, bin, this.root]) fs.mkdirSync(folder);
    fs.symlinkSync(process.execPath, join(bin, 'node'));
    for (const name of PROGRAMS) {
      const found = (process.env.PATH ?? '')
        .split(delimiter)
        .map((folder) => join(folder, name))
        .find(fs.existsSync);
      if (found) fs.symlinkSync(found, join(bin, name));
    }
    fs.writeFileSync(
      join(home, '.gitconfig'),
      '[user]\nname = Tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n',
    );
    // Port 9 is closed, so detection never meets an Ollama that runs on this machine.
    this.env = {
      HOME: home,
      PATH: bin,
      TMPDIR: this.base,
      GIT_CONFIG_NOSYSTEM: '1',
      LANG: 'C.UTF-8',
      OLLAMA_HOST: '127.0.0.1:9',
    };
    this.git(...(origin ? ['clone', '-q', ...gitOptions, origin, '.'] : ['init', '-q', ...gitOptions]));
  }

  path(relative: string): string {
    return resolve(this.root, relative);
  }

  write(relative: string, content: string | Buffer = ''): void {
    fs.mkdirSync(dirname(this.path(relative)), { recursive: true });
    fs.writeFileSync(this.path(relative), content);
  }

  /** Writes files dated a while back, so that nothing waits for their writer to finish. */
  drop(files: Record<string, string | Buffer>): void {
    const earlier = new Date(Date.now() - 5000);
    for (const [relative, content] of Object.entries(files)) {
      this.write(relative, content);
      fs.utimesSync(this.path(relative), earlier, earlier);
    }
  }

  read(relative: string): string {
    return fs.readFileSync(this.path(relative), 'utf8');
  }

  remove(relative: string): void {
    fs.rmSync(this.path(relative), { recursive: true, force: true });
  }

  exists(relative: string): boolean {
    return fs.existsSync(this.path(relative));
  }

  git(...args: string[]): string {
    return execFileSync('git', args, {
      cwd: this.root,
      env: this.env,
      encoding: 'utf8',
      stdio: 'pipe',
      maxBuffer: 2 ** 28,
    }).trimEnd();
  }

  head(): string {
    return this.git('rev-parse', 'HEAD');
  }

  launch(args: string[], { env, input, detached }: LaunchOptions = {}): Running {
    const child = spawn(process.execPath, [COMMAND, ...args], {
      cwd: this.root,
      env: { ...this.env, ...env },
      detached,
    });
    const seen = { stdout: '', stderr: '' };
    child.stdout.setEncoding('utf8').on('data', (text) => (seen.stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (seen.stderr += text));
    child.stdin.on('error', () => undefined).end(input);
    const finished = new Promise<Finished>((done) =>
      child.on('close', (code, signal) => done({ code, signal, ...seen })),
    );
    const running: Running = {
      child,
      finished,
      output: () => seen.stdout + seen.stderr,
      stop(signal = 'SIGTERM') {
        child.kill(signal);
        return finished;
      },
    };
    this.children.add(running);
    void finished.then(() => this.children.delete(running));
    return running;
  }

  /** Runs the built command, however it ends. */
  try(...args: string[]): Promise<Finished> {
    return this.launch(args).finished;
  }

  /** Runs the built command, which must succeed. Gives its standard output. */
  async kickoff(...args: string[]): Promise<string> {
    const { code, stdout, stderr } = await this.try(...args);
    if (code !== 0) throw new Error(`kickoff ${args.join(' ')} exited with ${code}\n${stdout}${stderr}`);
    return stdout;
  }

  /** Writes, commits and trusts a configuration. */
  async configure(config: object): Promise<void> {
    this.write('daemon.config.yaml', stringify(config));
    this.git('add', 'daemon.config.yaml');
    this.git('commit', '-q', '--allow-empty', '-m', 'Configure', 'daemon.config.yaml');
    await this.kickoff('trust', '--yes');
  }

  async init(config?: object): Promise<this> {
    await this.kickoff('init', '--yes', '--no-detect');
    if (config) await this.configure(config);
    return this;
  }

  async status(): Promise<Status> {
    return JSON.parse(await this.kickoff('status', '--json')) as Status;
  }

  async project(name: string): Promise<ProjectReport> {
    return (JSON.parse(await this.kickoff('status', name, '--json')) as Status).projects[0] as ProjectReport;
  }

  /** Starts the daemon, and waits until it watches. */
  async daemon(args: string[] = [], options?: LaunchOptions): Promise<Running> {
    const running = this.launch(['run', ...args], options);
    await until(() => running.output().includes('watching') || running.child.exitCode !== null, 'the daemon to start');
    if (running.child.exitCode !== null) throw new Error(`The daemon did not start: ${running.output()}`);
    return running;
  }

  async dispose(): Promise<void> {
    await Promise.all([...this.children].map((running) => running.stop('SIGKILL')));
    fs.rmSync(this.base, { recursive: true, force: true, maxRetries: 5 });
  }
}
