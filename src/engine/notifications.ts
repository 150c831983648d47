import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Target } from '../config/notify.js';
import { digest } from '../core/names.js';
import { describeProblem, type Problem, problem } from '../core/problem.js';
import { DAY_MS } from '../core/time.js';
import { codeOf, entriesAt, recordAt, removeFile, statOf, writeAtomically } from '../repo/files.js';
import { isAlive, type Process, thisProcess } from '../repo/lock.js';
import type { Feed } from './activity.js';
import type { Failure, Message } from './notifications-send.js';
import type { Workspace } from './workspace.js';

/** A message on its way to one target. It lies in git's folder until it is sent, so that it survives a restart. */
interface Letter {
  readonly version: 1;
  /** Its file's name, which sorts by age. */
  readonly id: string;
  readonly target: string;
  readonly message: Message;
  readonly created: number;
  failures: number;
  due: number;
  /** The process that is sending it. */
  carrier?: Process;
}

/** The pauses between tries. A command that fails is less likely than a network to mend itself. */
const PAUSES_SECONDS = { webhook: [1, 2, 5, 30, 120, 600, 1800], command: [1, 2] };
const LONGEST_PAUSE_MS = 3_600_000;
const STALE_MS = DAY_MS;

function addressOf({ webhookEnv, command }: Target): string {
  return digest(JSON.stringify(webhookEnv ?? command));
}

/** Sends the feed's notices beside the loop: each target gets its own in order, and waits for no other. */
export class Notifications {
  private readonly folder: string;
  private readonly queues = new Map<string, Letter[]>();
  private readonly rounds = new Set<Promise<void>>();
  private readonly closing = new AbortController();
  private readonly closed = new AbortController();
  private deadline = Number.POSITIVE_INFINITY;
  private count = 0;

  /** Must be made under the repository's lock, as it takes over what earlier processes left unsent. */
  constructor(
    private readonly workspace: Workspace,
    private readonly feed: Feed,
  ) {
    this.folder = join(workspace.repository.stateDir, 'outbox');
    const names = entriesAt(this.folder).map(({ name }) => name);
    for (const name of names.filter((one) => one.endsWith('.json')).sort()) {
      const file = join(this.folder, name);
      const letter = recordAt<Letter>(file);
      if (letter?.version === 1 && !(letter.carrier && isAlive(letter.carrier, statOf(file)?.mtimeMs ?? 0)))
        this.enqueue(letter);
    }
    feed.listen((activity) => {
      if (activity.kind === 'notice') this.post({ ...activity.notice, subject: activity.subject ?? '' });
    });
  }

  private post(message: Message): void {
    const targets = this.workspace.setup.config.notify.filter(({ events }) => events?.includes(message.event) ?? true);
    for (const target of new Set(targets.map(addressOf))) {
      const created = Date.now();
      const id = `${created}-${String(this.count++).padStart(6, '0')}-${randomUUID().slice(0, 8)}.json`;
      this.enqueue({ version: 1, id, target, message, created, failures: 0, due: created });
    }
  }

  private store(letter: Letter, keep: boolean): void {
    const file = join(this.folder, letter.id);
    try {
      if (keep) writeAtomically(file, JSON.stringify(letter));
      else removeFile(file);
    } catch {
      // It is still sent from memory; a full disk is reported by the commit that it stops.
    }
  }

  private enqueue(letter: Letter): void {
    letter.carrier = thisProcess();
    this.store(letter, true);
    const queue = this.queues.get(letter.target) ?? [];
    this.queues.set(letter.target, queue);
    if (queue.push(letter) > 1) return;
    const round: Promise<void> = this.deliver(queue).finally(() => this.rounds.delete(round));
    this.rounds.add(round);
  }

  /** Waits for a time. False if the process will have exited by then. */
  private async reach(time: number): Promise<boolean> {
    for (const { signal } of [this.closing, this.closed]) {
      if (time > this.deadline) return false;
      if (time > Date.now()) await sleep(time - Date.now(), undefined, { signal }).catch(() => undefined);
    }
    return !this.closed.signal.aborted;
  }

  private async attempt(target: Target, { message }: Letter): Promise<Failure | undefined> {
    try {
      const { send } = await import('./notifications-send.js');
      return await send(target, message, this.workspace, this.closed.signal);
    } catch (error) {
      const cause = `Sending failed (${codeOf(error) ?? 'internal error'}).`;
      return { problem: problem('notification_failed', null, cause, 'Run "kickoff doctor".'), passing: true };
    }
  }

  private complain(cause: Problem, fate: string): void {
    this.feed.emit({ kind: 'problem', problem: cause, message: `${fate}: ${describeProblem(cause)}` });
  }

  private async deliver(queue: Letter[]): Promise<void> {
    for (let letter = queue[0]; letter && (await this.reach(letter.due)); letter = queue[0]) {
      const address = letter.target;
      // Looked up anew for each try, so nothing goes to a target that is no longer trusted.
      const target = this.workspace.setup.config.notify.find((one) => addressOf(one) === address);
      const failure = target && Date.now() - letter.created < STALE_MS ? await this.attempt(target, letter) : undefined;
      if (failure && this.closed.signal.aborted) return;
      const pause = failure?.passing && PAUSES_SECONDS[target?.command ? 'command' : 'webhook'][letter.failures++];
      if (pause) {
        letter.due = Date.now() + Math.min(Math.max(pause * 1000, failure.waitMs ?? 0), LONGEST_PAUSE_MS);
        if (letter.failures === 1) this.complain(failure.problem, 'a notification will be tried again');
      } else {
        if (failure) this.complain(failure.problem, 'a notification was not sent');
        queue.shift();
      }
      this.store(letter, Boolean(pause));
    }
  }

  /** Gives what is pending a bounded time, and leaves the rest to the next process. */
  async close(patienceMs: number): Promise<void> {
    this.deadline = Date.now() + patienceMs;
    this.closing.abort();
    const timer = setTimeout(() => this.closed.abort(), patienceMs);
    await Promise.all(this.rounds);
    clearTimeout(timer);
    this.closed.abort();
    const unsent = [...this.queues.values()].flat();
    for (const letter of unsent) this.store({ ...letter, carrier: undefined }, true);
    if (unsent.length > 0)
      this.feed.emit({ kind: 'daemon', message: `notifications left for the next run: ${unsent.length}` });
  }
}
