import { cell, inline, quoted } from '../../core/escape.js';
import type { Claim } from '../../debate/claims.js';
import type { Receipt } from '../../debate/receipt.js';
import { claimView } from '../../debate/render.js';
import { gist } from './redaction.js';
import type { Framing } from './state.js';

type Word = (key: string) => string;

/** An Evolution Idea must not look like planned work. */
const WORK_ID = /\b(?:SPEC|REQ|AC)(?:-[A-Z\d]+)+\b|\b(?:task|TASK|Task)-\d+(?:\.\d+)*\b/g;

/** The judge's ranking. Where nobody judges: what was agreed, or else what the last speaker proposed. */
function leading({ verdict, agreements, consensus_metrics, round_history, claims }: Receipt): Claim[] {
  const last = round_history.flatMap(({ turns }) => turns).findLast(({ answer }) => answer);
  const ids = verdict?.top_ideas.map(({ claim }) => claim) ?? (consensus_metrics ? agreements : (last?.raised ?? []));
  return ids.flatMap((id) => claims.find((claim) => claim.id === id && claim.kind === 'proposal') ?? []);
}

function speakersOf({ seats, round_history, claims }: Receipt): object[] {
  return seats.map(({ seat, provider }) => ({
    name: inline(seat === provider ? seat : `${seat} (${provider})`),
    rounds: round_history.flatMap(({ round, turns }) =>
      turns
        .filter((turn) => turn.seat === seat)
        .map(({ answer, failure, raised }) => ({
          round,
          position: answer && quoted(answer.position),
          failure: !answer && inline(failure?.message ?? '—'),
          raised: claims.filter(({ id }) => raised.includes(id)).map(({ id, text }) => ({ id, text: inline(text) })),
        })),
    ),
  }));
}

/** What the debate gave, for the BS file. No score is made here, and no opinion is dropped. */
export function findingsOf(receipt: Receipt, { assumptions }: Framing, word: Word): object {
  const { verdict, claims } = receipt;
  const views = (wanted: (claim: Claim) => boolean): object[] =>
    claims.filter((claim) => !claim.duplicate_of && wanted(claim)).map((claim) => claimView(claim, word));
  const top = leading(receipt);
  const isShared = ({ supporters, raised_by }: Claim): boolean => supporters.length > 1 || raised_by.length > 1;
  return {
    speakers: speakersOf(receipt),
    consensus: views((claim) => claim.kind === 'proposal' && claim.supporters.length > 1),
    unique: views((claim) => claim.kind === 'proposal' && !isShared(claim)),
    risks: views(({ id }) => receipt.shared_risks.includes(id)),
    judged: verdict !== null,
    ideas: verdict?.top_ideas.map((idea) => ({ ...idea, title: cell(idea.title), score: idea.score.toFixed(2) })) ?? [],
    overlay: top.map(({ text, category }, index) => {
      const assumption = assumptions.find(({ axis }) => axis === category);
      return {
        rank: index + 1,
        title: cell(text),
        assumption: assumption ? `${assumption.axis}: ${cell(assumption.text)}` : '—',
        risk: assumption ? assumption.impact * assumption.uncertainty : '—',
      };
    }),
    recommendation: receipt.recommendation === null ? '' : quoted(receipt.recommendation),
    agreed: receipt.recommendation === null ? top.map(({ text }) => inline(text)) : [],
    second: verdict?.contested ? quoted(receipt.judgements[1]?.judgement?.recommendation ?? '') : '',
    evolution: claims
      .filter((claim) => claim.kind === 'proposal' && !claim.duplicate_of && claim.status !== 'rejected')
      .filter((claim) => !top.includes(claim))
      .map(({ text, status }) => ({
        text: cell(gist(text.replace(WORK_ID, '…'), 600)),
        disputed: status === 'disputed',
      })),
    dissent: receipt.dissent.map((claim) => claimView(claim, word)),
  };
}

/** The recommended direction in a line. */
export function directionOf(receipt: Receipt): string {
  return leading(receipt)[0]?.text ?? receipt.recommendation ?? '';
}
