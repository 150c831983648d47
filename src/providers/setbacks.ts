import { LIMITS, MIB } from '../core/limits.js';
import { problem } from '../core/problem.js';
import type { FailureClass } from '../core/speaker.js';
import type { Setback } from './driver.js';
import type { ProcessResult } from './process.js';

export function setback(
  kind: FailureClass,
  code: string,
  message: string,
  remedy: string,
  next?: Setback['next'],
): Setback {
  return { failure: { ...problem(code, null, message, remedy), class: kind }, next };
}

export function tooLarge(name: string): Setback {
  const message = `The answer of ${name} is larger than ${LIMITS.documentBytes / MIB} MiB, which is the limit.`;
  return setback('execution_error', 'answer_too_large', message, 'Have it answer more briefly.');
}

export function cutShort(name: string): Setback {
  const message = `The answer of ${name} broke off at its token limit.`;
  return setback('execution_error', 'answer_cut', message, `Raise providers.${name}.maxTokens.`);
}

export function notLoggedIn(name: string, cause: string, remedy: string): Setback {
  return setback('execution_error', 'provider_auth', `${name} is not logged in: ${cause}`, remedy, 'out');
}

export function missingProgram(name: string, cause: string, remedy: string): Setback {
  return setback('binary_or_transport', 'provider_missing', `${name} cannot start: ${cause}`, remedy, 'out');
}

const QUOTA =
  /insufficient[_ ](?:quota|credits?|balance|funds)|credit balance|billing[_ ](?:error|hard)|usage limit|spend(?:ing)? limit|hit your (?:\w+ )?limit|daily quota|per ?day|out of credits/i;
/** Google words a limit for each minute just as OpenAI words an empty account, but adds the time to wait. */
const QUOTA_UNLESS_TIMED = /exceeded your current quota|quota (?:is |has been )?(?:exhausted|exceeded)/i;
const LOGIN = /api[_ ]key (?:is )?(?:not valid|invalid|expired)|invalid[_ ]api[_ ]key|not logged in|unauthorized/i;
const UNREACHABLE =
  /ECONN|ENOTFOUND|EAI_AGAIN|fetch failed|connection[_ ](?:failed|refused|error)|error sending request/i;

export interface Refusal {
  readonly status?: number;
  /** The provider's own words. */
  readonly said: string;
  /** More of its reply, searched for the cause but never shown. */
  readonly body?: string;
  readonly waitMs?: number;
}

/** Sorts an error from a vendor's API, whether it came over HTTP or through the vendor's CLI. */
export function refused(name: string, { status, said, body = '', waitMs }: Refusal, loginRemedy: string): Setback {
  const cause = status ? `HTTP ${status}, ${said}` : said;
  const text = `${said} ${body}`.slice(0, 20_000);
  if (status === 402 || QUOTA.test(text) || (waitMs === undefined && QUOTA_UNLESS_TIMED.test(text))) {
    const message = `${name} has used up its quota: ${cause}`;
    const remedy = 'Add credit or wait until the quota is renewed, then run "kickoff retry".';
    return { ...setback('resource_exhausted', 'provider_quota', message, remedy, 'cool'), waitMs };
  }
  if (status === 401 || status === 403 || LOGIN.test(text)) return notLoggedIn(name, cause, loginRemedy);
  if (status === 429) {
    const remedy = `Wait, or lower providers.${name}.concurrency, then run "kickoff retry".`;
    const message = `${name} is rate-limited: ${cause}`;
    return { ...setback('rate_limited', 'provider_rate_limited', message, remedy, 'again'), waitMs };
  }
  if (status === 408 || (status !== undefined && status >= 500)) {
    const message = `${name} is unavailable: ${cause}`;
    const remedy = 'Run "kickoff retry" once the service is back.';
    return { ...setback('capacity_exhausted', 'provider_unavailable', message, remedy, 'again'), waitMs };
  }
  if (status === undefined && UNREACHABLE.test(text)) {
    const remedy = 'Check the address and the network, and that the server is running.';
    return setback('binary_or_transport', 'provider_unreachable', `${name} cannot be reached: ${cause}`, remedy);
  }
  const remedy = /context|too long/i.test(said)
    ? `Set providers.${name}.contextTokens to the model's context window.`
    : `Check providers.${name} in the configuration; "kickoff doctor --probe" tries it.`;
  return setback('execution_error', 'provider_error', `${name} failed: ${cause}`, remedy);
}

/** For a CLI that backs off by itself, in mid-session: starting it again would pay for the session twice. */
export function retriedAlready(refusal: Setback): Setback {
  return refusal.next === 'again' ? { ...refusal, next: undefined } : refusal;
}

/** A program's failure, in the last lines that it printed. They are shortened only after redaction. */
export function exited(
  name: string,
  { exitCode, stdout, stderr }: ProcessResult,
  remedy = 'Correct that, then run "kickoff retry".',
): Setback {
  const lines = (stderr.trim() || stdout.trim()).split('\n').filter((line) => !/^\s+at |^Node\.js v|^\s*$/.test(line));
  const ending = exitCode === null ? 'was killed' : `exited with status ${exitCode}`;
  const message = `${name} ${ending}${lines.length > 0 ? `:\n${lines.slice(-200).join('\n')}` : '.'}`;
  const { failure } = setback('execution_error', 'provider_error', message, remedy);
  return { failure: exitCode === null ? failure : { ...failure, exitCode } };
}
