import { oneLine } from '../core/escape.js';
import { digest } from '../core/names.js';
import type { Claim, Speech } from './claims.js';
import type { Debate, Seat } from './setup.js';

const MAKERS = ['Claude', 'Anthropic', 'ChatGPT', 'GPT', 'OpenAI', 'Codex', 'Gemini', 'Qwen', 'DeepSeek', 'Mistral'];
/** Likely names of providers that are also everyday words: hidden only where a speaker introduces itself. */
const EVERYDAY =
  /^(.{1,2}|local|small|large|fast|slow|cheap|mine|main|default|remote|cloud|one|two|three|first|second|third|test|sample|google)$/i;
const SELF_SCORE =
  /[([]?(?:\b(?:my )?(?:ICE(?: score)?|self[- ]?(?:score|rating)|confidence|impact|ease|score)|ICE 점수|확신도|신뢰도|자체 ?평가)(?: ?[:=] ?\d{1,3}(?:\.\d{1,2})?(?: ?\/ ?10{1,2}| ?%)?(?![.,]?\d| ?%| ?\p{L})|(?: is| of)? \d{1,2}(?:\.\d)? ?\/ ?10\b)[)\]]?|\bI(?: am|'m) \d{1,3} ?% (?:sure|confident|certain)/giu;
const HIDDEN = '[…]';

/** An order that depends only on the seed and the salt. */
export function shuffled<Item>(items: readonly Item[], seed: number, salt: string): Item[] {
  const keyed = items.map((item, index) => ({ item, key: digest(`${seed} ${salt} ${index}`) }));
  return keyed.sort((a, b) => (a.key < b.key ? -1 : 1)).map(({ item }) => item);
}

export function aliasAt(index: number): string {
  return `Participant ${String.fromCharCode(65 + index)}`;
}

/** Aliases differ for each reader, so an answer that uses them is stored with `@seat` in their place. */
export function withSeats<Value>(value: Value, order: readonly string[]): Value {
  return JSON.parse(JSON.stringify(value), (_, part: unknown) =>
    typeof part === 'string'
      ? part.replace(/(?:Participant|참가자) ([A-P])\b/g, (alias, letter: string) => {
          const seat = order[letter.charCodeAt(0) - 65];
          return seat === undefined ? alias : `@${seat}`;
        })
      : part,
  );
}

function anyOf(names: readonly string[]): string {
  const escaped = names.map((name) => name.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&')).sort((a, b) => b.length - a.length);
  return `(?<![A-Za-z0-9_/.-])(?:${escaped.join('|') || '(?!)'})(?:[- ]?\\d[\\w.]{0,8}(?<!\\.))?(?![A-Za-z0-9_/]|\\.[a-z])`;
}

/** A name that the question or its context uses is the subject, and stays unless a speaker calls itself by it. */
function scrubberOf({ speaker, persona }: Seat, subject: string, seats: readonly Seat[]): (text: string) => string {
  const names = [...MAKERS, speaker.name, speaker.family, speaker.model ?? speaker.name];
  const own = anyOf([...names, ...(persona ? [persona.name] : [])]);
  const introduction = new RegExp(
    `(?:\\bI am|\\bI'm|\\bmy name is|(?<=^|[.!?] )this is) (?:the |an? )?${own}|(?<=^|[.!?] )(?:speaking )?as (?:the |an? )?${own}(?: \\w{1,20}){0,3},|\\bI, ${own},|^${own}(?: here)?[:,]|[—–-] ?${own}\\.?$|(?:저는|나는) ${own}|${own}(?: 담당자?)?(?:으?로서|입니다)`,
    'giu',
  );
  const telling = new RegExp(
    anyOf(names.filter((name) => !EVERYDAY.test(name) && !subject.includes(name.toLowerCase()))),
    'giu',
  );
  const mention = new RegExp(anyOf(seats.map(({ id }) => `@${id}`)), 'gu');
  return (text) =>
    oneLine(
      oneLine(text)
        .replace(mention, HIDDEN)
        .replace(introduction, HIDDEN)
        .replace(telling, HIDDEN)
        .replace(SELF_SCORE, ''),
    );
}

/** What was said, as readers may see it: without names and self-scores, each piece on a line of its own. */
export class Blind {
  private readonly scrubbers: Map<string, (text: string) => string>;

  constructor({ question, context = [], seats }: Debate) {
    const subject = [question, ...context.map(({ text }) => text)].join('\n').toLowerCase();
    this.scrubbers = new Map(seats.map((seat) => [seat.id, scrubberOf(seat, subject, seats)]));
  }

  private scrub(text: string, seat = ''): string {
    return this.scrubbers.get(seat)?.(text) ?? '';
  }

  speech({ seat, answer }: Speech): string[] {
    const { position, reasons = [], alternatives, common_ground, changed_because } = answer;
    return Object.entries({ position, changed_because, reasons: reasons.join(' '), alternatives, common_ground })
      .filter(([, text]) => text)
      .map(([key, text = '']) => `${key}: ${this.scrub(text, seat)}`);
  }

  /** Debaters are not shown the count, which would only press them to conform. */
  claim(claim: Claim, withCount = false): string {
    const [author] = claim.raised_by;
    const count = withCount ? `, ${claim.supporters.length} agree, ${claim.opponents.length} disagree` : '';
    return [
      `${claim.id} (${claim.category ?? claim.kind}${count}): ${this.scrub(claim.text, author)}`,
      ...(claim.evidence ? [`evidence: ${this.scrub(claim.evidence, author)}`] : []),
      ...claim.objections.map(({ seat, reason }) => `objection: ${this.scrub(reason, seat)}`),
    ].join(' | ');
  }
}
