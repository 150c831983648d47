import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import pLimit, { type LimitFunction } from 'p-limit';
import type { Problem } from '../core/problem.js';
import type { Reply, Speaker, Spend } from '../core/speaker.js';
import { KEEP_MS } from '../core/time.js';
import { ALONE, Budget, type Elsewhere } from './budget.js';
import { type Cooling, Health } from './health.js';
import { Journal } from './journal.js';
import { Ledger } from './ledger.js';
import type { Environment } from './process.js';
import { sweepScratch } from './programs.js';
import { digest, listRecords } from './records.js';
import { openDriver, type ProviderSettings } from './schema.js';
import { type Run, speakerOf, type TurnEvent } from './speaker.js';

export { budgetRenewsAt } from './budget.js';
export type { Cooling, TurnEvent };

/** A budget that several hosts draw on. */
export interface Sharing {
  elsewhere: Elsewhere;
  /** Runs `call`, which books a call here, once the other hosts know to leave room for it. */
  admit<T>(own: () => Spend, call: () => T): Promise<T>;
}

export interface ProvidersOptions {
  readonly root: string;
  /** Our folder in git's common folder. Several processes may use it at once. */
  readonly stateDir: string;
  readonly sharing?: () => Sharing | undefined;
  /** This process's own, by default. */
  readonly env?: Environment;
}

export interface PanelOptions {
  readonly settings: ProviderSettings;
  readonly run: string;
  /** Counts from 1. A later try asks failed turns anew, and calls a provider that cools down. */
  readonly try: number;
  /** Ends the calls in flight. */
  readonly signal: AbortSignal;
  /** Asked before each call; calls in flight go on. */
  readonly wanted: () => boolean;
  /** Gets the command as it is written in the configuration. */
  readonly distrust: (command: readonly string[]) => Problem | undefined;
  readonly redact: (text: string) => Promise<string>;
  readonly onTurn?: (event: TurnEvent) => void;
}

/** The speakers of one try of one run. */
export interface Panel {
  readonly speakers: Speaker[];
  /** Of the whole run, before a restart or a retry too. */
  spend(): Spend;
  /** Starts no more calls, waits until those in flight are journaled, and ends pre-started processes. */
  close(): Promise<void>;
}

export interface Providers {
  panel(options: PanelOptions): Panel;
  /** Today's, by UTC. */
  spending(): Spend;
  /** In this clone alone: today's, or all of one run's. */
  spentHere(run?: string): Spend;
  health(): Cooling[];
  /** Drops journals and days that nothing was added to for 30 days, and scratch folders that a crash left. */
  prune(): void;
}

/** Shorter keys are placeholders such as "ollama", and words like them belong in answers. */
const SHORTEST_KEY = 8;
const KEY_VARIABLE = /API_?KEY|_TOKEN$|SECRET|PASSWORD/i;

export function openProviders({ root, stateDir, sharing, env = process.env }: ProvidersOptions): Providers {
  const [turns, days] = [join(stateDir, 'turns'), join(stateDir, 'spending')];
  const budget = new Budget(days, (run) => sharing?.()?.elsewhere(run) ?? ALONE);
  const ledgerOf = (run: string): Ledger => new Ledger(join(turns, digest(run), 'calls.jsonl'));
  const spentHere = (run?: string): Spend => (run === undefined ? budget.today() : ledgerOf(run)).spend();
  const health = new Health(join(stateDir, 'health'));
  const queues = new Map<string, LimitFunction>();

  function queueOf(name: string, concurrency: number): LimitFunction {
    const queue = queues.get(name) ?? pLimit(concurrency);
    queue.concurrency = concurrency;
    queues.set(name, queue);
    return queue;
  }

  function panel(options: PanelOptions): Panel {
    const folder = join(turns, digest(options.run));
    const ledger = ledgerOf(options.run);
    const members = Object.entries(options.settings.providers).map(([name, config]) => {
      return { name, config, driver: openDriver(config, { name, root, env, redact: (text) => run.redact(text) }) };
    });
    // A script inherits the environment, so any key in it may come back in what the script prints.
    const inherited = Object.entries(env).filter(([name, value]) => KEY_VARIABLE.test(name) && /\d/.test(value ?? ''));
    const keys = [...members.flatMap(({ driver }) => driver.secrets ?? []), ...inherited.map(([, value]) => value)]
      .flatMap((key) => (key && key.length >= SHORTEST_KEY ? [key] : []))
      .sort((a, b) => b.length - a.length);
    const inFlight = new Set<Promise<Reply>>();
    let closed = false;
    const run: Run = {
      journal: new Journal(folder, options.try),
      health,
      isRetry: options.try > 1,
      signal: options.signal,
      wanted: () => !closed && options.wanted(),
      distrust: options.distrust,
      async reserve(provider, estimate) {
        const claim = { provider, estimate, limits: options.settings.budget, run: ledger, runId: options.run };
        return sharing?.()?.admit(spentHere, () => budget.reserve(claim)) ?? budget.reserve(claim);
      },
      redact: (text) => options.redact(keys.reduce((rest, key) => rest.replaceAll(key, '[REDACTED]'), text)),
      onTurn: options.onTurn,
      track(reply) {
        const forget = (): boolean => inFlight.delete(reply);
        inFlight.add(reply);
        reply.then(forget, forget);
        return reply;
      },
    };
    return {
      speakers: members.map(({ name, config, driver }) =>
        speakerOf(name, config, driver, queueOf(name, config.concurrency ?? driver.concurrency), run),
      ),
      spend: () => ledger.spend(),
      async close() {
        closed = true;
        await Promise.allSettled(inFlight);
        await Promise.all(members.map(({ driver }) => driver.close?.()));
      },
    };
  }

  function prune(): void {
    sweepScratch();
    for (const path of [turns, days].flatMap((folder) => listRecords(folder).map((name) => join(folder, name)))) {
      const modified = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
      if (Date.now() - modified > KEEP_MS) rmSync(path, { recursive: true, force: true });
    }
  }

  return { panel, spending: () => budget.spending(), spentHere, health: () => health.all(), prune };
}
