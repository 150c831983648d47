import { oneLine } from '../core/escape.js';
import { fold } from '../core/names.js';
import type { Answer, Severity, Vote } from './answer.js';

export interface Claim {
  /** Given by the engine: C1, C2, … */
  readonly id: string;
  readonly kind: 'proposal' | 'risk' | 'question';
  readonly text: string;
  readonly evidence: string;
  readonly category: string | null;
  readonly severity: Severity | null;
  /** The round in which it was first made. */
  readonly round: number;
  readonly raised_by: string[];
  /** Each seat's latest vote. Raising a claim is a vote for it. */
  readonly votes: Record<string, Vote>;
  readonly objections: { seat: string; round: number; reason: string }[];
  /** The seats for and against it, of those that answered the last round. */
  supporters: string[];
  opponents: string[];
  /** `minority`: too few are for it, but nobody is against. `rejected`: nobody is for it any more. */
  status: 'agreed' | 'disputed' | 'minority' | 'rejected';
  /** Whether it has been on a ballot. */
  voted: boolean;
  /** The earlier claim that most voters say is the same. */
  duplicate_of: string | null;
}

export interface Speech {
  readonly seat: string;
  readonly answer: Answer;
}

const THRESHOLD = 0.66;
const MOST_ON_BALLOT = 60;

function isSettled({ voted, supporters, opponents, status }: Claim): boolean {
  return voted && (supporters.length === 0 || (opponents.length === 0 && status === 'agreed'));
}

/** The groups of claims that one voter calls the same, as each claim's group. */
function groupsOf({ duplicates = [] }: Answer): Map<string, Set<string>> {
  const groups = new Map<string, Set<string>>();
  for (const { claim, same_as } of duplicates) {
    const group = new Set([claim, same_as].flatMap((id) => [...(groups.get(id) ?? [id])]));
    for (const id of group) groups.set(id, group);
  }
  return groups;
}

/** Every claim of a debate, with its votes. Nothing is ever taken out. */
export class Ledger {
  readonly claims: Claim[] = [];
  private readonly byWording = new Map<string, Claim>();

  /** What the next round votes on: the unsettled claims, or all of them again when none is left. */
  ballot(): Claim[] {
    const votable = this.claims.filter(({ kind, duplicate_of }) => kind !== 'question' && !duplicate_of);
    const open = votable.filter((claim) => !isSettled(claim)).sort((a, b) => Number(a.voted) - Number(b.voted));
    return (open.length > 0 ? open : votable).slice(0, MOST_ON_BALLOT);
  }

  isAgreed(): boolean {
    const proposals = this.claims.filter(({ kind, duplicate_of }) => kind === 'proposal' && !duplicate_of);
    const calm = (claim: Claim): boolean => isSettled(claim) || (claim.voted && claim.opponents.length === 0);
    return proposals.some(({ status }) => status === 'agreed') && proposals.every(calm);
  }

  /** A small model copies IDs from its ballot into new claims, and would then agree on "C11". */
  private isOnlyIds(text: string): boolean {
    const words = text.match(/[\p{L}\p{N}]+/gu);
    return words?.every((word) => this.claims.some(({ id }) => id === word)) ?? false;
  }

  /** Enters one answer. Returns the IDs of the claims that it made, and of those on which it changed its vote. */
  enter({ seat, answer }: Speech, round: number): { raised: string[]; changed: string[] } {
    const made = [
      ...answer.claims.map((claim) => ({ kind: 'proposal' as const, ...claim })),
      ...answer.risks.map((risk) => ({ kind: 'risk' as const, ...risk })),
      ...(answer.questions ?? []).map((text) => ({ kind: 'question' as const, text })),
    ];
    const said = made.filter(({ text }) => round === 1 || !this.isOnlyIds(text));
    const raised = new Set(said.map((claim) => this.raise(claim, seat, round)));
    const changed: string[] = [];
    for (const claim of this.claims) {
      const vote = answer.votes?.[claim.id] ?? (raised.has(claim.id) ? 'agree' : undefined);
      if (!vote) continue;
      if (Object.hasOwn(claim.votes, seat) && claim.votes[seat] !== vote) changed.push(claim.id);
      claim.votes[seat] = vote;
      claim.voted ||= answer.votes?.[claim.id] !== undefined;
      for (const { claim: id, reason } of answer.objections ?? []) {
        const known = claim.objections.some((objection) => objection.seat === seat && objection.reason === reason);
        if (id === claim.id && !known) claim.objections.push({ seat, round, reason });
      }
    }
    return { raised: [...raised], changed };
  }

  /** Counts the votes of those who spoke in a round. */
  tally(speeches: readonly Speech[]): void {
    const seats = speeches.map(({ seat }) => seat);
    for (const claim of this.claims) {
      claim.supporters = seats.filter((seat) => claim.votes[seat] === 'agree');
      claim.opponents = seats.filter((seat) => claim.votes[seat] === 'disagree');
      const count = claim.supporters.length;
      if (count >= 2 && count / seats.length >= THRESHOLD) claim.status = 'agreed';
      else if (claim.opponents.length === 0) claim.status = 'minority';
      else claim.status = count === 0 ? 'rejected' : 'disputed';
    }
    this.foldDuplicates(speeches.map(({ answer }) => groupsOf(answer)));
  }

  /** Claims that were voted on differently are not the same, whatever the voters call them. */
  private foldDuplicates(opinions: readonly Map<string, Set<string>>[]): void {
    const named = this.claims.filter(({ id }) => opinions.some((groups) => groups.has(id)));
    for (const [index, claim] of named.entries()) {
      const original = named
        .slice(0, index)
        .find(
          (other) =>
            !other.duplicate_of &&
            other.kind === claim.kind &&
            `${other.supporters}|${other.opponents}` === `${claim.supporters}|${claim.opponents}` &&
            opinions.filter((groups) => groups.get(claim.id)?.has(other.id)).length * 2 > opinions.length,
        );
      if (!original) continue;
      claim.duplicate_of = original.id;
      original.raised_by.push(...claim.raised_by.filter((seat) => !original.raised_by.includes(seat)));
      original.objections.push(...claim.objections);
    }
  }

  private raise(made: Pick<Claim, 'kind' | 'text'> & Partial<Claim>, seat: string, round: number): string {
    const wording = `${made.kind} ${fold(oneLine(made.text)).replace(/[.!]$/, '')}`;
    let claim = this.byWording.get(wording);
    if (!claim) {
      claim = {
        id: `C${this.claims.length + 1}`,
        evidence: '',
        category: null,
        severity: null,
        ...made,
        round,
        raised_by: [],
        votes: {},
        objections: [],
        supporters: [],
        opponents: [],
        status: 'minority',
        voted: false,
        duplicate_of: null,
      };
      this.claims.push(claim);
      this.byWording.set(wording, claim);
    }
    if (!claim.raised_by.includes(seat)) claim.raised_by.push(seat);
    return claim.id;
  }
}
