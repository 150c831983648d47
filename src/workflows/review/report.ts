import { inline, quoted } from '../../core/escape.js';
import type { Templates } from '../../core/templates.js';
import type { Claim } from '../../debate/claims.js';
import type { Receipt } from '../../debate/receipt.js';
import { renderCaveats } from '../../debate/render.js';
import type { DebaterTurn } from '../../debate/turns.js';
import { wordsOf } from '../../debate/words.js';
import { completenessOf } from './policy.js';

/** What a report says about how the review came about. Texts are unescaped; all of it may be left out. */
export interface Origin {
  /** The document that was reviewed. */
  readonly file?: string;
  /** The passages that set off an unasked review. */
  readonly passages?: readonly { readonly signal: string; readonly line: number; readonly text: string }[];
  /** The path of the full transcript. */
  readonly transcript?: string;
}

/** A review's findings as unescaped text. The engine's count of votes decides what is agreed, never the synthesis. */
export interface Findings {
  readonly agreed: readonly Claim[];
  /** Proposals that were not agreed or were objected to, then every risk. */
  readonly cautions: readonly Claim[];
  /** Null when there is no synthesis. */
  readonly recommendation: string | null;
}

export function findingsOf({ claims, agreements, dissent, recommendation }: Receipt): Findings {
  const risks = claims.filter(({ kind, duplicate_of }) => kind === 'risk' && !duplicate_of);
  return {
    agreed: claims.filter(({ id }) => agreements.includes(id)),
    cautions: [...dissent.filter(({ kind }) => kind === 'proposal'), ...risks],
    recommendation,
  };
}

const names = (seats: readonly string[]): string => seats.map(inline).join(', ');

function claimView({ kind, text, severity, supporters, opponents, objections }: Claim, word: (key: string) => string) {
  return {
    text: inline(text),
    severity: kind === 'risk' && severity ? word(severity) : '',
    supporters: names(supporters),
    opponents: names(opponents),
    objections: objections.map(({ seat, reason }) => ({ seat: inline(seat), reason: inline(reason) })),
  };
}

/** Each speaker's last answer; with no synthesis, every answer. A later one lists only the risks that are new. */
function answerViews({ round_history: rounds, seats, verdict }: Receipt): object[] {
  return seats.flatMap(({ seat }) => {
    const spoken = rounds.flatMap(({ round, turns }) => {
      const answer = turns.find((turn: DebaterTurn) => turn.seat === seat)?.answer;
      return answer ? [{ round, answer }] : [];
    });
    return spoken.slice(verdict ? -1 : 0).map(({ round, answer }) => {
      const risks = (verdict ? spoken.map((turn) => turn.answer) : [answer]).flatMap((one) => one.risks);
      return {
        seat: inline(seat),
        round,
        position: inline(answer.position),
        reasons: (answer.reasons ?? []).map(inline),
        risks: [...new Set(risks.map(({ text }) => inline(text)))],
        alternatives: inline(answer.alternatives ?? ''),
        commonGround: inline(answer.common_ground ?? ''),
      };
    });
  });
}

/**
 * A review's report in Markdown, without front matter: topic, speakers and rounds; what is agreed; what is not, and the
 * risks; the recommended direction; then the five-part answers. Without a synthesis it says so and gives every answer.
 */
export function renderReview(receipt: Receipt, templates: Templates, origin: Origin = {}): string {
  const { language, round_history: rounds } = receipt;
  const word = wordsOf(templates, 'review/words', language);
  const { agreed, cautions, recommendation } = findingsOf(receipt);
  const spoke = rounds.flatMap(({ turns }) => turns.flatMap(({ seat, answer }) => (answer ? [seat] : [])));
  const text = templates.render('review/report', language, {
    topic: inline(receipt.question.slice(0, 2000)),
    speakers: names([...new Set(spoke)]),
    rounds: rounds.filter(({ turns }) => turns.some(({ answer }) => answer)).length,
    file: inline(origin.file ?? ''),
    caveats: renderCaveats(receipt, templates),
    failed: completenessOf(receipt) === 'failed',
    agreed: agreed.map((claim) => claimView(claim, word)),
    cautions: cautions.map((claim) => claimView(claim, word)),
    recommendation: recommendation === null ? '' : quoted(recommendation),
    answers: answerViews(receipt),
    passages: origin.passages?.map(({ signal, line, text }) => ({ signal: word(signal), line, text: inline(text) })),
    transcript: inline(origin.transcript ?? ''),
  });
  return `${text.trim()}\n`;
}
