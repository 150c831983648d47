import * as z from 'zod';
import type { Speaker } from '../core/speaker.js';
import { aliasAt, type Blind, shuffled, withSeats } from './blinding.js';
import type { Claim } from './claims.js';
import type { Debate } from './setup.js';
import { listOf, prose } from './shape.js';
import type { Material } from './shorten.js';
import { askStructured, prepareStructured } from './structured.js';
import { briefing, type Round, recordTurn, type TurnRecord, together } from './turns.js';
import { wordsOf } from './words.js';

export interface Idea {
  readonly rank: number;
  readonly claim: string;
  readonly title: string;
  readonly reason: string;
  readonly impact: number;
  readonly confidence: number;
  readonly ease: number;
  /** impact × confidence × ease / 100. */
  readonly score: number;
}

export interface Judgement {
  readonly reasoning: string;
  readonly top_ideas: readonly Idea[];
  /** The seat that argued best. */
  readonly winner: string;
  readonly recommendation: string;
}

export interface JudgeTurn extends TurnRecord {
  /** The seats in the order in which this judgement read them. */
  readonly order: readonly string[];
  readonly judgement: Judgement | null;
}

export interface Bench {
  readonly speaker: Speaker;
  /** The configured judge, if another provider stands in for it. */
  readonly replaces: string | null;
}

/** What a judge reads. */
export interface Hearing {
  readonly rounds: readonly Round[];
  readonly claims: readonly Claim[];
  readonly blind: Blind;
}

const MOST_CANDIDATES = 100;

/** The configured judge while it works; else the live debater whose family holds the fewest seats. */
export function chooseJudge(
  { judge, seats, speakers = [] }: Debate,
  live: readonly Speaker[],
  failed: ReadonlySet<string>,
): Bench | undefined {
  const named = [...seats.map(({ speaker }) => speaker), ...speakers].find(({ name }) => name === judge);
  if (named && !failed.has(named.name)) return { speaker: named, replaces: null };
  const kin = ({ family }: Speaker): number => seats.filter(({ speaker }) => speaker.family === family).length;
  const [speaker] = live.toSorted((a, b) => kin(a) - kin(b));
  return speaker && { speaker, replaces: judge ?? null };
}

function seatsOfJudge({ policy }: Debate): string[] {
  return policy?.closing === 'synthesis' ? ['synthesis'] : ['forward', 'reverse'];
}

// The type is inferred for `judgeOnce`. Reasons come before scores and the winner.
function judgementSchema(claims: readonly string[], participants: number) {
  const scale = z.int().min(1).max(10);
  const idea = z.object({ claim: z.enum(claims), reason: prose(300), impact: scale, confidence: scale, ease: scale });
  return z.object({
    reasoning: prose(1500),
    ideas: listOf(idea, 1, 5),
    winner: z.enum(Array.from({ length: participants }, (_, index) => aliasAt(index))),
    recommendation: prose(1800),
  });
}

function candidatesOf(claims: readonly Claim[]): Claim[] {
  return claims.filter(({ kind, duplicate_of }) => kind === 'proposal' && !duplicate_of).slice(0, MOST_CANDIDATES);
}

function speakersOf(rounds: readonly Round[]): string[] {
  return rounds[0]?.turns.filter(({ answer }) => answer).map(({ seat }) => seat) ?? [];
}

/** The schema is the one that will be used unless the last round adds proposals. */
export function prepareJudge(debate: Debate, { speaker }: Bench, { rounds, claims }: Hearing): void {
  const ids = candidatesOf(claims).map(({ id }) => id);
  for (const seat of seatsOfJudge(debate)) {
    prepareStructured({
      ...debate,
      speaker,
      role: 'judge',
      seat,
      schema: judgementSchema(ids, speakersOf(rounds).length),
    });
  }
}

async function judgeOnce(
  debate: Debate,
  speaker: Speaker,
  seat: string,
  { rounds, claims, blind }: Hearing,
): Promise<JudgeTurn> {
  const { templates, language, seed } = debate;
  const word = wordsOf(templates, 'debate/words', language);
  const arrange = <Item>(items: readonly Item[]): Item[] => (seat === 'reverse' ? items.toReversed() : [...items]);
  // Aliases go by position, so a judge that favours the first place or the letter A contradicts itself.
  const order = arrange(shuffled(speakersOf(rounds), seed, 'judge'));
  const history = order.map((id, index): Material => {
    const lines = rounds.flatMap(({ round, turns }) => {
      const { answer, raised = [] } = turns.find((turn) => turn.seat === id) ?? {};
      if (!answer) return [];
      const against = Object.keys(answer.votes ?? {}).filter((claim) => answer.votes?.[claim] === 'disagree');
      const record = `raised: ${raised.join(', ') || '-'}; disagrees with: ${against.join(', ') || '-'}`;
      return [...blind.speech({ seat: id, answer }), record].map((line) => `[${word('round')} ${round}] ${line}`);
    });
    return { label: aliasAt(index), text: lines.join('\n'), weight: 2, entries: true };
  });
  const listed = arrange(claims.filter(({ duplicate_of }) => !duplicate_of)).map((claim) => blind.claim(claim, true));
  const candidates = candidatesOf(claims);
  const answered = await askStructured({
    ...debate,
    speaker,
    role: 'judge',
    seat,
    materials: [
      ...briefing(debate),
      ...history,
      { label: word('claims'), text: listed.join('\n'), weight: 6, entries: true },
    ],
    task: templates.render('debate/judge', language, { synthesis: seat === 'synthesis' }),
    schema: judgementSchema(
      candidates.map(({ id }) => id),
      order.length,
    ),
  });
  const record = { ...recordTurn(debate, 'judge', { id: seat, speaker }, answered), order };
  if (!answered.ok) return { ...record, judgement: null };
  const { reasoning, ideas, recommendation } = withSeats(answered.value, order);
  const top_ideas = ideas
    .filter(({ claim }, index) => ideas.findIndex((other) => other.claim === claim) === index)
    .map((idea) => ({
      ...idea,
      title: candidates.find(({ id }) => id === idea.claim)?.text ?? '',
      score: (idea.impact * idea.confidence * idea.ease) / 100,
    }))
    .sort((a, b) => b.score - a.score)
    .map((idea, index) => ({ rank: index + 1, ...idea }));
  const winner = order.find((_, index) => aliasAt(index) === answered.value.winner) as string;
  return { ...record, judgement: { reasoning, top_ideas, winner, recommendation } };
}

/** Two judgements in opposite orders, side by side; or the one synthesis. */
export function judge(debate: Debate, { speaker }: Bench, hearing: Hearing): Promise<JudgeTurn[]> {
  return together(seatsOfJudge(debate).map((seat) => judgeOnce(debate, speaker, seat, hearing)));
}
