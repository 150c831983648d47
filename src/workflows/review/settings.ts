import * as z from 'zod';
import { oneLine } from '../../core/escape.js';
import { LIMITS } from '../../core/limits.js';
import { CONFIG_FILE } from '../../core/paths.js';
import { type Problem, problem } from '../../core/problem.js';
import { listFlag } from '../../core/request.js';
import type { CommonSettings } from '../../core/settings.js';
import type { View } from '../../core/view.js';

const minSpeakers = z.int().min(1).max(LIMITS.speakers);
const maxRounds = z.int().min(1).max(LIMITS.rounds);
const seconds = z.number().min(0).max(86_400);

/** The most rounds of a review, unless the configuration says otherwise. */
export const REVIEW_ROUNDS = 3;
/** The fewest speakers that make a review; one model's opinion is none. */
export const REVIEW_QUORUM = 2;
/** Who speaks, if enough of them are configured and the configuration names nobody else. */
const REVIEW_SPEAKERS = ['claude', 'codex', 'gemini'] as const;

export const reviewSettings = {
  review: z
    .strictObject({
      enabled: z.boolean().default(true).describe('Whether the daemon reviews documents unasked.'),
      noticeSeconds: seconds.default(10).describe('The time to cancel an unasked review.'),
      quietSeconds: seconds.default(2).describe('How long a document must stay unchanged before it is read.'),
      perDay: z.int().min(0).max(100).default(10).describe('Unasked reviews in 24 hours; more wait for their turn.'),
      minSpeakers: minSpeakers.default(REVIEW_QUORUM).describe('How many must answer; never fewer than two.'),
      maxRounds: maxRounds.default(REVIEW_ROUNDS).describe('A review ends earlier once its speakers agree.'),
      speakers: listFlag.optional().describe('The providers that review. One that is not configured is left out.'),
    })
    .prefault({}),
};

export type ReviewSettings = CommonSettings &
  z.output<z.ZodObject<typeof reviewSettings>> & {
    readonly providers: Readonly<Record<string, { readonly kind: string }>>;
  };
export type ReviewView = View<ReviewSettings>;
export type ReviewOptions = ReviewSettings['review'];

const whole = (schema: z.ZodInt): z.ZodType => z.string().transform(Number).pipe(schema);

const VARIABLES: readonly [key: keyof ReviewOptions, name: string, schema: z.ZodType, expected: string][] = [
  ['enabled', 'ENABLED', z.stringbool(), 'true or false'],
  ['minSpeakers', 'MIN_SPEAKERS', whole(minSpeakers), `a whole number from 2 to ${LIMITS.speakers}`],
  ['maxRounds', 'MAX_ROUNDS', whole(maxRounds), `a whole number from 1 to ${LIMITS.rounds}`],
  ['speakers', 'SPEAKERS', listFlag, "providers' names, separated by commas"],
];

/** The `review` settings under the four environment variables. An empty variable is no setting. */
export function reviewOptions(
  { review }: ReviewSettings,
  variable: (name: string) => string | undefined,
): ReviewOptions | Problem {
  const options = { ...review };
  for (const [key, suffix, schema, expected] of VARIABLES) {
    const name = `AUTO_MULTI_LLM_REVIEW_${suffix}`;
    const text = variable(name)?.trim();
    if (!text) continue;
    const { success, data } = schema.safeParse(text);
    if (!success) {
      const message = `${name} is "${oneLine(text, 40)}", so no review starts.`;
      return problem('invalid_variable', null, message, `Set it to ${expected}, or unset it.`);
    }
    Object.assign(options, { [key]: data });
  }
  return { ...options, minSpeakers: Math.max(REVIEW_QUORUM, options.minSpeakers) };
}

/** Who would speak. Providers that only a person can answer for do not count: a review runs unattended. */
export function reviewSpeakers(
  { providers }: ReviewSettings,
  { speakers, minSpeakers: least }: ReviewOptions,
): string[] | Problem {
  const available = Object.keys(providers).filter((name) => providers[name]?.kind !== 'manual');
  const among = (names: readonly string[]): string[] => [...new Set(names)].filter((name) => available.includes(name));
  const usual = among(REVIEW_SPEAKERS);
  const chosen = speakers ? among(speakers) : usual.length >= least ? usual : available;
  if (chosen.length >= least) return chosen.slice(0, LIMITS.speakers);
  const asked = speakers ? ` of ${oneLine(speakers.join(', '), 200)}` : '';
  const found =
    chosen.length === 0 ? `none${asked} is` : `only ${chosen.join(', ')}${asked} ${chosen[1] ? 'are' : 'is'}`;
  return problem(
    'too_few_providers',
    CONFIG_FILE,
    `A review needs at least ${least} speakers; ${found} configured and trusted.`,
    'List them under "providers", then run "kickoff trust".',
  );
}
