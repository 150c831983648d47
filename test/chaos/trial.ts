import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type ModelServer, modelServer } from '../support/model-server.js';
import { request, wholeKickoff } from '../support/papers.js';
import { Origin } from '../support/remote.js';
import { type Running, Sandbox, until } from '../support/sandbox.js';
import type { Dice } from './dice.js';
import { Payments } from './payments.js';
import { User } from './user.js';

export type Kind = 'manual' | 'auto' | 'idea' | 'review';
export interface Order {
  readonly name: string;
  readonly kind: Kind;
}

/** Counts of what a campaign did, by label. */
export class Tally extends Map<string, number> {
  add(label: string, count = 1): void {
    this.set(label, (this.get(label) ?? 0) + count);
  }
}

const MODEL_DELAY_MS = 15;
const SETTLE_MS = 60_000;
/** In a process group of its own: a server's processes do not die with the host that talks to it. */
const RECEIVE_PACK = `node -e "child_process.spawn('git', ['receive-pack', process.argv[1]], { detached: true, stdio: 'inherit' })
  .on('exit', (code) => process.exit(code))"`;

/** One repository, or one remote and its hosts, with the work that was asked of it and the evidence of what happened. */
export class Trial {
  readonly orders: Order[] = [];
  readonly hosts: Sandbox[] = [];
  readonly users: User[] = [];
  readonly payments: Payments;
  origin: Origin | undefined;
  private readonly outside = new Sandbox();
  private readonly daemons = new Map<Sandbox, Running>();
  private readonly mounts = new Set<() => void>();

  private constructor(
    readonly dice: Dice,
    readonly tally: Tally,
    readonly server: ModelServer,
  ) {
    this.payments = new Payments(server);
    this.outside.write('dispatched');
  }

  static async open(dice: Dice, tally: Tally): Promise<Trial> {
    return new Trial(dice, tally, await modelServer(MODEL_DELAY_MS));
  }

  get box(): Sandbox {
    return this.hosts[0] as Sandbox;
  }

  /** The project of each time that the dispatch command ran. */
  get dispatched(): string[] {
    return this.outside.read('dispatched').split('\n').slice(0, -1);
  }

  config(more: { providers?: object; debate?: object } = {}): object {
    const { server, outside } = this;
    return {
      ...more,
      providers: { ...more.providers, a: server.provider('a'), b: server.provider('b') },
      budget: { callsPerDay: 100_000 },
      kickoff: { cycles: 2 },
      review: { enabled: false },
      idea: { waitSeconds: 0.1 },
      dispatch: { command: ['sh', '-c', `echo "$KICKOFF_PROJECT" >> ${outside.path('dispatched')}`] },
    };
  }

  private adopt(box: Sandbox): void {
    this.hosts.push(box);
    this.users.push(new User(box, this.dice));
  }

  async alone(box = new Sandbox(), config = this.config()): Promise<void> {
    this.adopt(await box.init(config));
  }

  async shared(hosts: number, git: object = {}): Promise<Origin> {
    const origin = new Origin();
    this.origin = origin;
    await origin.init(this.config(), git);
    for (let count = 0; count < hosts; count++) {
      const box = await origin.host();
      box.git('config', 'remote.origin.receivepack', RECEIVE_PACK);
      this.adopt(box);
    }
    return origin;
  }

  /** The files of one more piece of work. */
  order(kind = this.dice.pick<Kind>(['manual', 'manual', 'auto', 'auto', 'idea', 'review'])): Record<string, string> {
    const name = `${kind}${this.orders.length}`;
    this.orders.push({ name, kind });
    // A similar topic would reuse an earlier review.
    const topic = [name, ...[1, 2, 3, 4].map(() => this.dice.below(2 ** 40).toString(36))].join(' ');
    // The request comes last: before its markers are there, it would set the models to work.
    if (kind === 'manual') return Object.fromEntries(Object.entries(wholeKickoff(name)).reverse());
    return kind === 'auto' ? request(name, topic) : { [`memory/events/${name}.${kind}`]: topic };
  }

  /** The projects that wait for a signature which is not there yet. */
  awaiting(box: Sandbox): string[] {
    return this.orders.flatMap(({ name }) =>
      box.exists(`memory/kickoff/${name}/approval-request.md`) && !box.exists(`memory/events/${name}-phase3.approval`)
        ? name
        : [],
    );
  }

  /** Signs for one project that waits. With a remote the signature is pushed, and the hosts act on it. */
  async approve(): Promise<void> {
    const person = this.origin?.person ?? this.box;
    if (this.origin) person.git('pull', '-q', '--rebase');
    const [name] = this.awaiting(person);
    if (!name) return;
    // On the person's own clone the command would otherwise dispatch, as one more host.
    const env = { KICKOFF_CRASH_AT: 'push:prepared' };
    await person.launch(['approve', name, '--yes'], { env }).finished;
    if (this.origin && person.git('status', '--porcelain')) this.origin.push({});
  }

  start(box = this.box, env: Record<string, string> = {}, args = ['run']): Running {
    const running = box.launch(args, { env, detached: true });
    this.daemons.set(box, running);
    return running;
  }

  /** SIGKILL for the process alone, or for its git processes too. */
  async kill(box: Sandbox, label: string): Promise<void> {
    const { child, finished } = this.daemons.get(box) as Running;
    const isAlive = child.exitCode === null && child.signalCode === null;
    if (isAlive) process.kill((this.dice.oneIn(2) ? -1 : 1) * (child.pid as number), 'SIGKILL');
    const { signal, code, stderr } = await finished;
    if (signal !== 'SIGKILL' && child.spawnargs.includes('run')) throw new Error(`It exited with ${code}:\n${stderr}`);
    if (signal === 'SIGKILL') this.tally.add(`SIGKILL ${isAlive ? 'at a random moment' : label}`);
    this.daemons.delete(box);
    this.payments.note(box);
  }

  private async unfinished(): Promise<string[]> {
    const { orders, box, origin, hosts } = this;
    const { projects, runs, problems } = await box.status();
    const left = [...projects, ...runs]
      .filter(
        ({ state, problems }) => !['dispatched', 'done'].includes(state) && problems[0]?.code !== 'dispatch_unknown',
      )
      .map((report) => JSON.stringify(report));
    const waiting = fs.readdirSync(box.path('memory/events')).filter((name) => /\.(kickoff|idea|review)$/.test(name));
    const isWhole = projects.length + runs.filter(({ kind }) => kind !== 'meeting').length >= orders.length;
    return [
      ...left,
      ...waiting,
      ...problems.map((problem) => JSON.stringify(problem)),
      ...(isWhole ? [] : ['some orders are not taken in']),
      ...(origin && hosts.some((host) => host.head() !== origin.tip) ? ['the hosts are not in step'] : []),
    ];
  }

  /** With the faults over, the daemons must finish everything. The only help is the signatures. */
  async settle(): Promise<void> {
    for (const box of this.hosts) if (!this.daemons.has(box)) this.start(box);
    const daemons = [...this.daemons.values()];
    await until(() => daemons.every(({ child, output }) => child.exitCode !== null || /watching/.test(output())));
    let left = ['everything'];
    for (const end = Date.now() + SETTLE_MS; left.length > 0; await sleep(100)) {
      const dead = daemons.find(({ child }) => child.exitCode !== null);
      if (dead) throw new Error(`A daemon exited:\n${dead.output().slice(-3000)}`);
      if (Date.now() > end)
        throw new Error(`It did not recover:\n${left.join('\n')}\n${daemons[0]?.output().slice(-2000)}`);
      await this.approve();
      left = await this.unfinished();
    }
    await Promise.all(daemons.map((daemon) => daemon.stop()));
    this.daemons.clear();
    for (const box of this.hosts) this.payments.note(box);
  }

  /** Needs a mount namespace of one's own. Gives the way to undo it. */
  mount(folder: string, ...options: string[]): () => void {
    execFileSync('mount', [...options, folder]);
    const unmount = (): void => void (this.mounts.delete(unmount) && execFileSync('umount', ['--lazy', folder]));
    this.mounts.add(unmount);
    return unmount;
  }

  /** Copies the hosts' folders aside, for whoever looks into a failure. */
  preserve(folder: string): void {
    for (const [index, { root }] of this.hosts.entries())
      fs.cpSync(root, join(folder, `host${index}`), { recursive: true });
  }

  async dispose(): Promise<void> {
    this.server.close();
    for (const unmount of this.mounts) unmount();
    await Promise.all([this.outside.dispose(), (this.origin ?? this.hosts[0])?.dispose()]);
  }
}
