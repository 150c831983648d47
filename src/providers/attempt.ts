import { setTimeout as sleep } from 'node:timers/promises';
import { LIMITS } from '../core/limits.js';
import { messageOf } from '../core/problem.js';
import type { Turn } from '../core/speaker.js';
import type { Driver, Outcome } from './driver.js';
import { setback, tooLarge } from './setbacks.js';

const BACK_OFF_MS = [500, 2000, 6000];

function checked(name: string, outcome: Outcome): Outcome {
  if ('failure' in outcome) return outcome;
  const { text, usage } = outcome;
  if (Buffer.byteLength(text) > LIMITS.documentBytes) return { ...tooLarge(name), usage };
  if (text.trim()) return outcome;
  const remedy = 'Try it with "kickoff doctor --probe", then run "kickoff retry".';
  return { ...setback('empty_output', 'provider_empty', `${name} gave an empty answer.`, remedy), usage };
}

/**
 * One turn within its timeout, with its retries. Gives nothing if `stop` ended it.
 * `proceed` is asked before each retry, and throws to give up.
 */
export async function attempt(
  name: string,
  driver: Driver,
  turn: Turn,
  stop: AbortSignal,
  proceed: () => void,
): Promise<Outcome | undefined> {
  const deadline = performance.now() + turn.timeoutSeconds * 1000;
  const expiry = new AbortController();
  const timer = setTimeout(() => expiry.abort(), turn.timeoutSeconds * 1000);
  const signal = AbortSignal.any([stop, expiry.signal]);
  const broken = (error: unknown): Outcome =>
    setback('execution_error', 'provider_error', `${name} failed: ${messageOf(error)}`, 'Run "kickoff doctor".');
  try {
    for (let retries = 0; !signal.aborted; retries++) {
      if (retries > 0) proceed();
      const outcome = checked(name, await driver.call(turn, signal).catch(broken));
      if ('text' in outcome) return outcome;
      if (signal.aborted) break;
      if (outcome.next !== 'again') return outcome;
      const backOff = BACK_OFF_MS[retries];
      const wait = outcome.waitMs ?? (backOff ?? 0) * (1 + Math.random() / 4);
      if (backOff === undefined || performance.now() + wait >= deadline) {
        return { ...outcome, next: outcome.waitMs ? 'cool' : undefined };
      }
      await sleep(wait, undefined, { signal }).catch(() => {});
    }
  } finally {
    clearTimeout(timer);
  }
  if (stop.aborted) return undefined;
  const message = `${name} did not answer within ${turn.timeoutSeconds} s.`;
  return setback('timeout', 'provider_timeout', message, 'Raise debate.timeout, or run "kickoff retry".', 'cool');
}
