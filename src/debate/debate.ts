import { LIMITS } from '../core/limits.js';
import { type Answer, answerSchema } from './answer.js';
import { aliasAt, Blind, shuffled, withSeats } from './blinding.js';
import { type Claim, Ledger, type Speech } from './claims.js';
import { type Bench, chooseJudge, judge, prepareJudge } from './judge.js';
import { type Ending, type Receipt, receiptOf } from './receipt.js';
import { type Debate, quorumOf, type Seat, type Strategy } from './setup.js';
import type { Material } from './shorten.js';
import { askStructured, prepareStructured } from './structured.js';
import { briefing, type Round, recordTurn, type TurnRecord, together } from './turns.js';
import { wordsOf } from './words.js';

/** How a strategy uses the one round loop. */
interface Format {
  rounds(debate: Debate): number;
  role(round: number): string;
  /** One seat a round, each building on the one before, and nobody votes. */
  readonly inTurn?: boolean;
  /** The first usable answer cancels the others. */
  readonly race?: boolean;
}

const FORMATS: Record<Strategy, Format> = {
  debate: {
    rounds: ({ policy }) =>
      Math.min(LIMITS.rounds, Math.max(policy?.closing === 'synthesis' ? 1 : 2, policy?.rounds ?? 2)),
    role: (round) => `debater_r${round}`,
  },
  consensus: { rounds: () => 2, role: () => 'participant' },
  pipeline: { rounds: ({ seats }) => seats.length, role: () => 'pipeline_stage', inTurn: true },
  fastest: { rounds: () => 1, role: () => 'participant', race: true },
};

type Spoken = TurnRecord & { readonly answer: Answer | null };

/** The state of a debate between its rounds. */
class Floor {
  readonly rounds: Round[] = [];
  readonly ledger = new Ledger();
  readonly blind: Blind;
  readonly format: Format;
  /** The seats that have not failed. */
  live: readonly Seat[];
  /** The answers of the last round that had any. */
  private latest: Speech[] = [];

  constructor(private readonly debate: Debate) {
    this.blind = new Blind(debate);
    this.format = FORMATS[debate.strategy];
    this.live = debate.seats;
  }

  get claims(): readonly Claim[] {
    return this.ledger.claims;
  }

  seatsIn(round: number): readonly Seat[] {
    return this.format.inTurn ? this.live.filter((seat) => seat === this.debate.seats[round - 1]) : this.live;
  }

  ballot(): Claim[] {
    return this.format.inTurn ? [] : this.ledger.ballot();
  }

  bench(): Bench | undefined {
    if (this.debate.strategy !== 'debate' || this.debate.policy?.closing === 'none') return undefined;
    const failed = this.rounds.flatMap(({ turns }) =>
      turns.filter(({ failure }) => failure).map(({ provider }) => provider),
    );
    return chooseJudge(
      this.debate,
      this.live.map(({ speaker }) => speaker),
      new Set(failed),
    );
  }

  /** The reader's own answer is one of the nameless ones: knowing which is one's own makes a model cling or yield. */
  private readingFor(
    reader: string,
    round: number,
    ballot: readonly Claim[],
  ): { order: string[]; materials: Material[] } {
    const { seed, templates, language } = this.debate;
    const word = wordsOf(templates, 'debate/words', language);
    const speeches = shuffled(this.latest, seed, `${round} ${reader}`);
    const list = (key: string, claims: readonly Claim[], weight: number): Material => {
      const lines = shuffled(claims, seed, `${round} ${reader} ${key}`).map((claim) => this.blind.claim(claim));
      return { label: word(key), text: lines.join('\n'), weight, entries: true };
    };
    const rest = this.claims.filter((claim) => !ballot.includes(claim) && !claim.duplicate_of);
    const materials = [
      ...speeches.map((speech, index) => ({ label: aliasAt(index), text: this.blind.speech(speech).join('\n') })),
      this.format.inTurn
        ? list('claims', rest, 4)
        : list(
            'settled',
            rest.filter(({ status }) => status === 'agreed'),
            1,
          ),
      list('asked', this.format.inTurn ? [] : rest.filter(({ kind }) => kind === 'question'), 0.5),
      list('ballot', ballot, 8),
    ];
    return { order: speeches.map(({ seat }) => seat), materials: materials.filter(({ text }) => text) };
  }

  private async speak(seat: Seat, round: number, ballot: readonly Claim[], race?: AbortController): Promise<Spoken> {
    const { debate } = this;
    const role = this.format.role(round);
    const { order, materials } = this.readingFor(seat.id, round, ballot);
    const task = debate.templates.render(ballot.length > 0 ? 'debate/revise' : 'debate/open', debate.language, {
      ...debate.policy,
      round,
      persona: seat.persona,
      instructions: debate.instructions?.trim(),
      building: order.length > 0,
      last: round === this.format.rounds(debate),
    });
    const answered = await askStructured({
      ...debate,
      speaker: seat.speaker,
      role,
      seat: seat.id,
      signal: race?.signal,
      materials: [...briefing(debate), ...materials],
      task,
      schema: answerSchema(
        debate,
        ballot.map(({ id }) => id),
      ),
    });
    const won = answered.ok && !race?.signal.aborted;
    if (won) race?.abort();
    return { ...recordTurn(debate, role, seat, answered), answer: won ? withSeats(answered.value, order) : null };
  }

  /** Starts a round's calls. Every prompt is made before any of its answers is in. */
  open(round: number): Promise<Spoken[]> {
    const ballot = this.ballot();
    const race = this.format.race ? new AbortController() : undefined;
    return together(this.seatsIn(round).map((seat) => this.speak(seat, round, ballot, race)));
  }

  /** Enters a round's answers in a shuffled order, so that a claim's ID does not tell whose it is. */
  close(round: number, spoken: readonly Spoken[]): void {
    const speeches = spoken.flatMap(({ seat, answer }) => (answer ? [{ seat, answer }] : []));
    const entered = new Map(
      shuffled(speeches, this.debate.seed, `${round} claims`).map((speech) => [
        speech.seat,
        this.ledger.enter(speech, round),
      ]),
    );
    if (speeches.length > 0) {
      this.ledger.tally(speeches);
      this.latest = speeches;
    }
    const turns = spoken.map((turn) => {
      const { raised = [], changed = [] } = entered.get(turn.seat) ?? {};
      return {
        ...turn,
        raised,
        changed_votes: changed,
        changed_mind: changed.length > 0 || !!turn.answer?.changed_because?.trim(),
      };
    });
    const timed = this.format.race && speeches.length > 0 ? turns.filter(({ answer }) => answer) : turns;
    const agreed = this.claims.filter(({ status, duplicate_of }) => status === 'agreed' && !duplicate_of);
    this.rounds.push({
      round,
      ms: Math.max(0, ...timed.map(({ ms }) => ms)),
      turns,
      agreed: agreed.map(({ id }) => id),
    });
    const isOut = ({ id, speaker }: Seat): boolean =>
      turns.some(
        ({ seat, provider, failure }) =>
          failure && (seat === id || (failure.class === 'timeout' && provider === speaker.name)),
      );
    this.live = this.live.filter((seat) => !isOut(seat));
  }

  /** Hints at the turns after the round under way. The next ballot is not known yet; this one stands in for it. */
  prepareAfter(round: number): void {
    const { debate, format } = this;
    if (round < format.rounds(debate)) {
      const schema = answerSchema(
        debate,
        this.ballot().map(({ id }) => id),
      );
      for (const { id, speaker } of this.seatsIn(round + 1)) {
        prepareStructured({ ...debate, speaker, role: format.role(round + 1), seat: id, schema });
      }
      return;
    }
    const bench = this.bench();
    if (bench) prepareJudge(debate, bench, this);
  }
}

/**
 * Runs a debate to its receipt, which is plain JSON and also says when it failed: trust `gate_status`.
 * Prompts depend only on the arguments and on earlier answers. Rejects only with `Interrupted`.
 */
export async function runDebate(debate: Debate): Promise<Receipt> {
  const floor = new Floor(debate);
  const quorum = quorumOf(debate);
  let ending: Ending = floor.live.length < quorum ? 'quorum' : 'rounds';
  for (let round = 1; ending === 'rounds' && round <= floor.format.rounds(debate); round++) {
    const speaking = floor.open(round);
    // Only once this round's calls are under way, or they would take the processes that are meant for the next.
    const isReplayed = await Promise.race([speaking, new Promise<void>((resolve) => setImmediate(resolve))]);
    if (!isReplayed) floor.prepareAfter(round);
    floor.close(round, await speaking);
    if (floor.live.length < quorum) ending = 'quorum';
    else if (debate.policy?.stopAtAgreement && round > 1 && floor.ledger.isAgreed()) ending = 'agreement';
  }
  const salvaged = ending === 'quorum' && !!debate.policy?.partial && floor.rounds.length > 1;
  const bench = ending !== 'quorum' || salvaged ? floor.bench() : undefined;
  const judgements = bench ? await judge(debate, bench, floor) : [];
  const { rounds, claims, live } = floor;
  return receiptOf(debate, { rounds, claims, live, ending, salvaged, bench, judgements });
}
