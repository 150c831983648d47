import { cell, inline, quoted } from '../core/escape.js';
import type { Templates } from '../core/templates.js';
import type { Claim } from './claims.js';
import type { Receipt } from './receipt.js';
import type { Cost, DebaterTurn } from './turns.js';
import { wordsOf } from './words.js';

export interface CliResult {
  readonly schema: 'orchestration_cli_result.v1';
  /** Markdown. */
  readonly merged: string;
  readonly receipt: Receipt;
}

type Word = (key: string) => string;

const names = (seats: readonly string[]): string => seats.map(inline).join(', ');

function costView({ ms, input_tokens, output_tokens, cost_usd }: Cost): object {
  return { seconds: (ms / 1000).toFixed(1), tokens: input_tokens + output_tokens, usd: cost_usd?.toFixed(4) ?? '' };
}

export function claimView(claim: Claim, word: Word): object {
  return {
    id: claim.id,
    text: inline(claim.text),
    evidence: inline(claim.evidence),
    kind: word(claim.kind === 'question' ? 'open_question' : claim.kind),
    severity: claim.severity ? word(claim.severity) : '',
    status: word(claim.voted || claim.status === 'agreed' ? claim.status : 'unvoted'),
    by: names(claim.raised_by),
    supporters: names(claim.supporters),
    opponents: names(claim.opponents),
    duplicate: claim.duplicate_of ?? '',
    objections: claim.objections.map(({ seat, round, reason }) => ({
      seat: inline(seat),
      round,
      reason: inline(reason),
    })),
  };
}

function turnView(turn: DebaterTurn, claims: ReadonlyMap<string, Claim>, word: Word): object {
  const { answer } = turn;
  const votes = Object.entries(answer?.votes ?? {});
  return {
    seat: inline(turn.seat),
    provider: turn.seat === turn.provider ? '' : inline(turn.provider),
    ...costView(turn),
    repaired: turn.attempts.length > 1,
    failure: turn.failure ? inline(turn.failure.message) : '',
    position: answer ? quoted(answer.position) : '',
    points: [
      ...(answer?.reasons ?? []).map((text) => [word('reason'), text]),
      ...(['alternatives', 'common_ground', 'changed_because'] as const).map((key) => [word(key), answer?.[key]]),
      [word('changed_votes'), turn.changed_votes.join(', ')],
      ...turn.raised.map((id) => [id, claims.get(id)?.text]),
      ...['agree', 'disagree', 'abstain'].map((vote) => [
        word(vote),
        votes.flatMap(([id, cast]) => (cast === vote ? id : [])).join(', '),
      ]),
      ...(answer?.objections ?? []).map(({ claim, reason }) => [`${word('objection')} (${claim})`, reason]),
    ].flatMap(([label, text]) => (text?.trim() ? [{ label, text: inline(text) }] : [])),
  };
}

/** What a reader must know before the recommendation, as a Markdown list; empty when there is nothing. */
export function renderCaveats(receipt: Receipt, templates: Templates): string {
  const { problem, verdict, judgements, judge_separation: separation } = receipt;
  const data = {
    blocked: problem && { message: inline(problem.message), remedy: inline(problem.remedy) },
    degraded: receipt.gate_status === 'degraded',
    partial: !problem && !receipt.quorum_met,
    absent: receipt.absent.map(({ seat, round, failure }) => ({
      seat: inline(seat),
      round,
      cause: inline(failure.message),
    })),
    judge: inline(separation?.judge_provider ?? ''),
    replaced: inline(receipt.judge_provider_selection?.replaced_provider ?? ''),
    contested: verdict?.contested && names(judgements.flatMap(({ judgement }) => judgement?.winner ?? [])),
    unchecked: verdict && !verdict.checked && judgements.length > 1,
    family: verdict && separation?.separated === false && inline(separation.judge_model_family),
    shortened: names([...new Set(receipt.shortened.map(({ provider }) => provider))]),
  };
  return templates.render('debate/caveats', receipt.language, data).trim();
}

function render(name: string, receipt: Receipt, templates: Templates): string {
  const { language, verdict, effective_strategy: strategy } = receipt;
  const word = wordsOf(templates, 'debate/words', language);
  const claims = new Map(receipt.claims.map((claim) => [claim.id, claim]));
  const views = (ids: readonly string[]): object[] =>
    ids.flatMap((id) => claims.get(id) ?? []).map((claim) => claimView(claim, word));
  const last = receipt.round_history.flatMap(({ turns }) => turns).findLast(({ answer }) => answer);
  const text = templates.render(name, language, {
    run: inline(receipt.run_id),
    title: inline(receipt.question.trim().split('\n', 1)[0]?.slice(0, 200) ?? ''),
    question: quoted(receipt.question),
    strategy,
    speakers: names(receipt.seats.map(({ seat }) => seat)),
    roundCount: receipt.round_history.length,
    total: { calls: receipt.usage.calls, ...costView({ ...receipt.usage, ms: receipt.timings.total_ms }) },
    caveats: renderCaveats(receipt, templates),
    recommendation: receipt.recommendation === null ? '' : quoted(receipt.recommendation),
    second: verdict?.contested ? quoted(receipt.judgements[1]?.judgement?.recommendation ?? '') : '',
    ideas: verdict?.top_ideas.map((idea) => ({ ...idea, title: cell(idea.title), score: idea.score.toFixed(2) })) ?? [],
    agreements: views(receipt.agreements),
    points: receipt.consensus_metrics ? [] : views(last?.raised ?? []),
    risks: views(receipt.shared_risks),
    dissent: views(receipt.dissent.map(({ id }) => id)),
    claims: views([...claims.keys()]),
    history: receipt.round_history.map(({ round, turns }) => ({
      round,
      turns: turns.map((turn) => turnView(turn, claims, word)),
    })),
    judgements: receipt.judgements.map(({ judgement, failure, ...turn }) => ({
      seat: word(turn.seat),
      provider: inline(turn.provider),
      order: names(turn.order),
      ...costView(turn),
      failure: failure ? inline(failure.message) : '',
      judgement: judgement && {
        winner: inline(judgement.winner),
        reasoning: quoted(judgement.reasoning),
        advice: quoted(judgement.recommendation),
        scores: judgement.top_ideas.map((idea) => ({ ...idea, reason: inline(idea.reason) })),
      },
    })),
  });
  return `${text.trim()}\n`;
}

/** The outcome in Markdown, for a terminal or a document: caveats, then the recommendation, then all dissent. */
export function renderResult(receipt: Receipt, templates: Templates): string {
  return render('debate/result', receipt, templates);
}

/** The outcome, then every turn, judgement and claim. */
export function renderTranscript(receipt: Receipt, templates: Templates): string {
  return render('debate/transcript', receipt, templates);
}

export function cliResult(receipt: Receipt, templates: Templates): CliResult {
  return { schema: 'orchestration_cli_result.v1', merged: renderResult(receipt, templates), receipt };
}
