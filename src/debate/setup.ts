import { oneLine } from '../core/escape.js';
import type { Language } from '../core/language.js';
import { LIMITS } from '../core/limits.js';
import { nearest } from '../core/names.js';
import { CONFIG_FILE } from '../core/paths.js';
import { type Problem, problem } from '../core/problem.js';
import type { Speaker } from '../core/speaker.js';
import type { Templates } from '../core/templates.js';
import type { Material } from './shorten.js';

export const STRATEGIES = ['debate', 'consensus', 'pipeline', 'fastest'] as const;
export type Strategy = (typeof STRATEGIES)[number];

/** One participant. A provider may hold several seats. */
export interface Seat {
  /** Unique in the debate: the provider's name, or the persona's. */
  readonly id: string;
  readonly speaker: Speaker;
  readonly persona?: { readonly name: string; readonly focus?: string };
}

/** What makes the one engine a brainstorm, a review or a meeting. */
export interface Policy {
  /** For the `debate` strategy; 2 unless given. */
  readonly rounds?: number;
  /** Makes `rounds` the most: the debate ends once no proposal is disputed or still to be voted on. */
  readonly stopAtAgreement?: boolean;
  /** For the `debate` strategy. A judge, the default, is checked by a second judgement; a synthesis is one turn. */
  readonly closing?: 'judge' | 'synthesis' | 'none';
  /** Asks for reasons, a view of the alternatives and common ground, beside position and risks. */
  readonly fivePart?: boolean;
  /** Asks for the questions that only someone outside the debate can answer. */
  readonly questions?: boolean;
  /** Has each proposal filed under one of these. */
  readonly categories?: readonly string[];
  /** How many seats must answer; more than half unless given. */
  readonly quorum?: number;
  /** Closes on what was said, marked degraded, when the quorum is lost after the first round. */
  readonly partial?: boolean;
}

export interface Debate {
  readonly run: string;
  readonly question: string;
  readonly context?: readonly Material[];
  /** Rendered instructions of the workflow, added to each debater's task. */
  readonly instructions?: string;
  readonly strategy: Strategy;
  readonly seats: readonly Seat[];
  /** Every configured provider: where the judge, or its replacement, is looked up beside the seats. */
  readonly speakers?: readonly Speaker[];
  /** A provider's name. Without one, a debater's provider judges. */
  readonly judge?: string;
  readonly policy?: Policy;
  readonly language: Language;
  readonly templates: Templates;
  readonly seed: number;
  readonly timeoutSeconds: number;
  /** Called as each turn ends, in the order of arrival. */
  onTurn?(turn: { role: string; seat: string; ms: number; failure: Problem | null }): void;
}

/** As typed on the command line or in a request's front matter. */
export interface DebateOptions {
  readonly strategy?: string;
  readonly providers?: readonly string[];
  readonly rounds?: number | string;
  readonly judge?: string;
}

export interface CheckedOptions {
  readonly strategy: Strategy;
  readonly providers: readonly string[];
  readonly rounds?: number;
  readonly judge?: string;
}

function unknownName(what: string, typed: string, known: readonly string[]): Problem {
  const meant = nearest(typed, known);
  const remedy = `${meant ? `Did you mean "${meant}"? ` : ''}Choose from ${known.join(', ')}.`;
  return problem('usage', null, `There is no ${what} "${oneLine(typed, 80)}".`, remedy);
}

/** The problem's code is `usage` for wrong options, and `too_few_providers` when the configuration is at fault. */
export function checkOptions(options: DebateOptions, configured: readonly string[]): CheckedOptions | Problem {
  const usage = (message: string, remedy: string): Problem => problem('usage', null, message, remedy);
  const strategy = STRATEGIES.find((name) => name === (options.strategy ?? 'debate').trim().toLowerCase());
  if (!strategy) return unknownName('strategy', options.strategy ?? '', STRATEGIES);
  const misplaced = (['rounds', 'judge'] as const).find((flag) => options[flag] !== undefined);
  if (misplaced && strategy !== 'debate') {
    return usage(
      `--${misplaced} does not go with the ${strategy} strategy.`,
      'Leave it out, or use --strategy debate.',
    );
  }
  const rounds = options.rounds === undefined ? undefined : Number(options.rounds);
  if (rounds !== undefined && !(Number.isInteger(rounds) && rounds >= 2 && rounds <= LIMITS.rounds)) {
    return usage(
      `A debate has at least 2 rounds and at most ${LIMITS.rounds}, not "${oneLine(String(options.rounds), 40)}".`,
      `Give --rounds a whole number from 2 to ${LIMITS.rounds}.`,
    );
  }
  const least = strategy === 'debate' || strategy === 'consensus' ? 2 : 1;
  const needs = `The ${strategy} strategy needs at least ${least === 1 ? 'one provider' : 'two providers'}`;
  if (configured.length === 0 || (configured.length < least && !options.providers && !options.judge)) {
    const message = `${needs}; ${configured.length === 0 ? 'none' : 'only one'} is configured and trusted.`;
    return problem('too_few_providers', CONFIG_FILE, message, 'List them under "providers", then run "kickoff trust".');
  }
  const providers = [...new Set((options.providers ?? configured).map((name) => name.trim()).filter(Boolean))];
  const stranger = [...providers, options.judge].find((name) => name !== undefined && !configured.includes(name));
  if (stranger !== undefined) return unknownName('provider', stranger, configured);
  if (providers.length < least) return usage(`${needs}.`, 'Name more of them with --providers.');
  if (providers.length > LIMITS.speakers) {
    return usage(`The limit is ${LIMITS.speakers} speakers, not ${providers.length}.`, 'Name fewer with --providers.');
  }
  return { strategy, providers, rounds, judge: options.judge };
}

/** One seat for each named provider, or for all of them. */
export function seatsOf(
  speakers: readonly Speaker[],
  names = speakers.map(({ name }) => name) as readonly string[],
): Seat[] {
  return names.flatMap((id) => speakers.filter(({ name }) => name === id).map((speaker) => ({ id, speaker })));
}

export function quorumOf({ strategy, seats, policy }: Pick<Debate, 'strategy' | 'seats' | 'policy'>): number {
  if (strategy === 'fastest') return 1;
  return Math.max(strategy === 'pipeline' ? 1 : 2, policy?.quorum ?? Math.floor(seats.length / 2) + 1);
}
