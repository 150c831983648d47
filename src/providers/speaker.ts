import type { LimitFunction } from 'p-limit';
import { oneLine } from '../core/escape.js';
import { isProblem, type Problem } from '../core/problem.js';
import { type Failure, Interrupted, type Reply, type Speaker, type Turn, type Usage } from '../core/speaker.js';
import { DAY_MS } from '../core/time.js';
import { attempt } from './attempt.js';
import type { Reservation } from './budget.js';
import type { Driver, Outcome, Setback, Shape } from './driver.js';
import type { Health } from './health.js';
import type { Journal } from './journal.js';
import { digest } from './records.js';
import type { ProviderConfig } from './schema.js';
import { setback } from './setbacks.js';

interface TurnName {
  readonly provider: string;
  readonly role: string;
  readonly seat?: string;
}

/** A turn that needs no call, because it is replayed or its provider is out, only finishes. */
export type TurnEvent =
  | (TurnName & { readonly type: 'started' })
  | (TurnName & {
      readonly type: 'finished';
      readonly ok: boolean;
      readonly replayed: boolean;
      readonly ms: number;
      readonly usage: Usage;
      /** Absent from a turn that was interrupted. */
      readonly failure?: Failure;
    });

/** What the speakers of one run share. */
export interface Run {
  readonly journal: Journal;
  readonly health: Health;
  readonly isRetry: boolean;
  readonly signal: AbortSignal;
  wanted(): boolean;
  distrust(command: readonly string[]): Problem | undefined;
  reserve(provider: string, estimate: number | undefined): Promise<Reservation | Problem>;
  redact(text: string): Promise<string>;
  /** Has `close` wait for this turn. */
  track(reply: Promise<Reply>): Promise<Reply>;
  onTurn?(event: TurnEvent): void;
}

const UNKNOWN: Usage = { inputTokens: 0, outputTokens: 0, usd: null };
/** Low for English, and about right for Korean and code. */
const BYTES_PER_TOKEN = 3;
/** The room left for an answer: a quarter of the context window, up to this. */
const ANSWER_TOKENS = 16_000;
const TYPICAL_ANSWER_TOKENS = 2000;
const COOL_DOWN_MS = { timeout: 5 * 60_000, other: 15 * 60_000, most: DAY_MS };

/** Waits for a place in the queue, or for the signal. Either way, the result must be called afterwards. */
function enter(queue: LimitFunction, signal: AbortSignal): Promise<() => void> {
  return new Promise((entered) => {
    const giveUp = (): void => entered(() => {});
    if (signal.aborted) return giveUp();
    signal.addEventListener('abort', giveUp, { once: true });
    void queue(() => {
      signal.removeEventListener('abort', giveUp);
      return signal.aborted ? undefined : new Promise<void>(entered);
    });
  });
}

/** Both ends of a long error: programs put the cause first or last. */
function brief(message: string): string {
  const line = oneLine(message);
  const short = line.length <= 600 ? line : `${oneLine(line, 300)} ${line.slice(-300).replace(/^\S*\s/, '')}`;
  return /[.!?…]$/.test(short) ? short : `${short}.`;
}

/** Makes a bare driver into a speaker: each turn is looked up, else queued, reserved, called and recorded. */
export function speakerOf(
  name: string,
  config: ProviderConfig,
  driver: Driver,
  queue: LimitFunction,
  run: Run,
): Speaker {
  const settings = digest(config);
  const contextTokens = config.contextTokens ?? driver.contextTokens;
  const cancelled = setback('strategy_cancelled', 'turn_cancelled', `${name} was no longer needed.`, 'Nothing to do.');

  function cost(inputTokens: number, outputTokens: number): number | undefined {
    const { price } = config;
    if (price) return (inputTokens * price.input + outputTokens * price.output) / 1e6;
    return driver.free ? 0 : undefined;
  }

  function priced(usage: Usage = UNKNOWN): Usage {
    const { inputTokens, outputTokens, usd } = usage;
    return inputTokens + outputTokens > 0 ? { ...usage, usd: cost(inputTokens, outputTokens) ?? usd } : usage;
  }

  function proceed(): void {
    if (run.signal.aborted || !run.wanted()) throw new Interrupted();
    const distrust = driver.command && run.distrust(driver.command);
    if (distrust) throw new Interrupted(distrust);
  }

  function absence({ timeoutSeconds }: Shape): Failure | undefined {
    const excused = run.journal.absence(name);
    if (excused || run.isRetry) return excused;
    const cooling = run.health.all().find((entry) => entry.provider === name && entry.settings === settings);
    if (!cooling || timeoutSeconds > (cooling.timeoutSeconds ?? timeoutSeconds)) return undefined;
    const message = `${cooling.why.message} It cools down until ${new Date(cooling.until).toISOString().slice(11, 16)} UTC.`;
    return {
      ...cooling.why,
      code: 'provider_cooling',
      message,
      remedy: 'Wait, or run "kickoff retry" to call it now.',
    };
  }

  function remember(turn: Turn, { next, waitMs }: Setback, why: Failure): void {
    if (next) run.journal.excuse(name, why);
    if (next !== 'cool') return;
    const timeoutSeconds = why.class === 'timeout' ? turn.timeoutSeconds : undefined;
    const ms = Math.min(waitMs ?? COOL_DOWN_MS[timeoutSeconds ? 'timeout' : 'other'], COOL_DOWN_MS.most);
    run.health.cool({ provider: name, until: Date.now() + ms, why, settings, timeoutSeconds });
  }

  function finished({ role, seat }: Turn, reply: Reply, replayed: boolean): Reply {
    const details = reply.ok ? { usage: reply.usage } : { usage: UNKNOWN, failure: reply.failure };
    run.onTurn?.({ type: 'finished', provider: name, role, seat, ok: reply.ok, replayed, ms: reply.ms, ...details });
    return reply;
  }

  async function record(turn: Turn, outcome: Outcome, ms = 0, reservation?: Reservation): Promise<Reply> {
    const usage = priced(outcome.usage);
    let reply: Reply;
    if ('text' in outcome) {
      reply = { ok: true, text: await run.redact(outcome.text), usage, ms };
    } else {
      const failure = { ...outcome.failure, message: brief(await run.redact(outcome.failure.message)) };
      reply = { ok: false, failure, ms };
    }
    run.journal.record(name, turn, reply);
    if (reply.ok) run.health.clear(name);
    else remember(turn, outcome as Setback, reply.failure);
    const maybeBilled = reply.ok || outcome.usage || ['timeout', 'strategy_cancelled'].includes(reply.failure.class);
    reservation?.settle(usage, !maybeBilled);
    return finished(turn, reply, false);
  }

  async function call(turn: Turn, stop: AbortSignal): Promise<Reply> {
    proceed();
    const absent = absence(turn);
    if (absent) return record(turn, { failure: absent });
    const unready = stop.aborted ? undefined : await driver.ready?.(stop);
    proceed();
    if (stop.aborted || unready) return record(turn, (!stop.aborted && unready) || cancelled);

    const bytes = Buffer.byteLength(turn.system + turn.prompt + JSON.stringify(turn.schema ?? ''));
    const reservation = await run.reserve(name, cost(bytes / BYTES_PER_TOKEN, TYPICAL_ANSWER_TOKENS));
    if (isProblem(reservation)) throw new Interrupted(reservation);
    const about = { provider: name, role: turn.role, seat: turn.seat };
    run.onTurn?.({ type: 'started', ...about });
    const start = performance.now();
    const elapsed = (): number => Math.round(performance.now() - start);
    let outcome: Outcome | undefined;
    try {
      outcome = await attempt(name, driver, turn, stop, proceed);
      if (!outcome && run.signal.aborted) throw new Interrupted();
    } catch (error) {
      run.onTurn?.({ type: 'finished', ...about, ok: false, replayed: false, ms: elapsed(), usage: UNKNOWN });
      throw error;
    }
    return record(turn, outcome ?? cancelled, elapsed(), reservation);
  }

  async function ask(turn: Turn): Promise<Reply> {
    const recorded = run.journal.find(name, turn);
    if (recorded) return finished(turn, recorded, true);
    const stop = AbortSignal.any(turn.signal ? [run.signal, turn.signal] : [run.signal]);
    const leave = await enter(queue, stop);
    return call(turn, stop).finally(leave);
  }

  return {
    name,
    kind: config.kind,
    family: config.family ?? driver.family ?? name,
    model: driver.model,
    hasTools: driver.hasTools ?? false,
    promptBytes: Math.floor(contextTokens - Math.min(contextTokens / 4, ANSWER_TOKENS)) * BYTES_PER_TOKEN,
    ask: (turn) => run.track(ask(turn)),
    prepare(shape): void {
      if (!driver.prepare || run.signal.aborted || !run.wanted() || absence(shape)) return;
      if (!(driver.command && run.distrust(driver.command))) driver.prepare(shape);
    },
  };
}
