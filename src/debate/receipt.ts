import { digest } from '../core/names.js';
import { type Problem, problem } from '../core/problem.js';
import type { Claim } from './claims.js';
import type { Bench, JudgeTurn } from './judge.js';
import { type Debate, quorumOf, type Seat } from './setup.js';
import { type Round, type TurnRecord, totalOf } from './turns.js';

/** Why no further round was held. */
export type Ending = 'rounds' | 'agreement' | 'quorum';

interface Proceedings {
  readonly rounds: readonly Round[];
  readonly claims: readonly Claim[];
  readonly live: readonly Seat[];
  readonly ending: Ending;
  /** The quorum was lost, and the policy closes all the same. */
  readonly salvaged?: boolean;
  readonly bench?: Bench;
  readonly judgements: readonly JudgeTurn[];
  /** Why the debate could not be held at all. */
  readonly refusal?: Problem;
}

type Subject = Pick<Debate, 'run' | 'question' | 'language' | 'strategy' | 'seats' | 'speakers' | 'judge' | 'policy'>;

// This file's object literals are the stored format, and `Receipt` is inferred from them.

const distinct = (names: readonly string[]): string[] => [...new Set(names)];
const hasFailed = ({ failure }: TurnRecord): boolean => failure !== null && failure.class !== 'strategy_cancelled';

function providerReceipts(turn: TurnRecord) {
  return turn.attempts.map(({ failure, ...cost }, index) => {
    const usable = turn.failure === null && index === turn.attempts.length - 1;
    return {
      provider: turn.provider,
      role: turn.role,
      seat: turn.seat,
      backend: 'subprocess',
      model_family: turn.model_family,
      ...(!usable && { failure_class: failure?.class ?? 'execution_error' }),
      attempt: index + 1,
      exit_code: failure ? (failure.exitCode ?? -1) : 0,
      timed_out: failure?.class === 'timeout',
      usable,
      ...cost,
    };
  });
}

function judging({ run, seats, judge }: Subject, { speaker, replaces }: Bench, passed: boolean) {
  const families = distinct(seats.map((seat) => seat.speaker.family));
  const separated = !families.includes(speaker.family);
  return {
    judge_separation: {
      required: false,
      separated,
      participant_families: families,
      judge_provider: speaker.name,
      judge_model_family: speaker.family,
      ...(!separated && { reason: "The judge is of a debater's model family." }),
    },
    fresh_judge_session: {
      required: true,
      isolated: true,
      verified: passed,
      participants_terminated: true,
      mechanism: 'fresh_backend_execution',
      // No call has a session to take a fingerprint of: these name the two sets of calls.
      participant_session_fingerprint: `sha256:${digest(`${run} participants`, 64)}`,
      judge_session_fingerprint: `sha256:${digest(`${run} judge ${speaker.name}`, 64)}`,
      reason: 'Every turn is a call of its own, without history, made after the last round ended.',
    },
    judge_provider_selection: {
      selected_judge_provider: speaker.name,
      selection_source: speaker.name === judge ? 'explicit' : 'configured_fallback',
      ...(replaces !== null && { replaced_provider: replaces }),
    },
  };
}

function verdictOf(judgements: readonly JudgeTurn[]) {
  const [first, second] = judgements.flatMap(({ judgement }) => judgement ?? []);
  if (!first) return null;
  const contested = second !== undefined && second.winner !== first.winner;
  return { ...first, winner: contested ? null : first.winner, contested, checked: second !== undefined };
}

function blockerOf(subject: Subject, held: Proceedings, veto: Claim | undefined): Problem | null {
  const because = (code: string, message: string, turns: readonly TurnRecord[]): Problem => {
    const failures = turns.flatMap((turn) => (hasFailed(turn) && turn.failure ? [turn.failure] : []));
    const remedy = distinct(failures.map((failure) => failure.remedy)).join(' ') || 'Add a provider.';
    return problem(code, null, [message, ...distinct(failures.map((failure) => failure.message))].join(' '), remedy);
  };
  if (held.refusal) return held.refusal;
  if (held.ending === 'quorum' && !(held.salvaged && held.bench)) {
    const message = `${held.live.length} of ${subject.seats.length} speakers are left, and ${quorumOf(subject)} must answer.`;
    return because(
      'no_quorum',
      message,
      held.rounds.flatMap(({ turns }) => turns),
    );
  }
  if (held.bench && held.judgements.every(({ judgement }) => !judgement)) {
    return because('judge_failed', 'The judge gave no verdict.', held.judgements);
  }
  if (!veto) return null;
  return problem(
    'critical_veto',
    null,
    `The speakers are split on ${veto.id}, a critical risk.`,
    'Settle it, then ask again.',
  );
}

export function receiptOf(subject: Subject, held: Proceedings) {
  const { rounds, claims, live, ending, bench, judgements } = held;
  const { strategy, seats } = subject;
  const spoken = rounds.flatMap(({ turns }) => turns);
  const turns = [...spoken, ...judgements];
  const providers = distinct(seats.map(({ speaker }) => speaker.name));
  const own = claims.filter(({ duplicate_of }) => !duplicate_of);
  const votable = own.filter(({ kind }) => kind !== 'question');
  const agreed = votable.filter(({ status }) => status === 'agreed');
  const voting = strategy === 'debate' || strategy === 'consensus';
  const veto = own.find(
    ({ severity, status, voted, supporters }) =>
      strategy === 'consensus' && severity === 'critical' && voted && status !== 'agreed' && supporters.length > 0,
  );
  const absent = seats.flatMap((seat) => {
    const failed = spoken.filter((turn) => hasFailed(turn) && turn.provider === seat.speaker.name);
    const turn = failed.find((one) => one.seat === seat.id) ?? failed.find((one) => one.failure?.class === 'timeout');
    const round = rounds.find((one) => turn && one.turns.includes(turn))?.round ?? 0;
    return turn?.failure ? [{ seat: seat.id, provider: turn.provider, round, failure: turn.failure }] : [];
  });
  const verdict = verdictOf(judgements);
  const blocker = blockerOf(subject, held, veto);
  const degraded_reasons = Object.entries({
    provider_failure: absent.length > 0,
    participant_or_stage_failure: absent.length > 0 && strategy === 'pipeline',
    provider_quorum: ending === 'quorum',
    judge_failure: judgements.some(hasFailed),
    critical_dissent_veto: veto !== undefined,
  }).flatMap(([reason, applies]) => (applies ? [reason] : []));
  const gate_status: 'passed' | 'degraded' | 'blocked' = blocker
    ? 'blocked'
    : degraded_reasons.length > 0
      ? 'degraded'
      : 'passed';
  const terminal_state = blocker ? 'blocked' : 'completed';
  const analysis_verdict = !blocker ? 'pass' : blocker.code === 'judge_failed' ? 'incomplete' : 'fail';
  const unjudged = strategy === 'debate' && subject.policy?.closing !== 'none' ? 'skipped' : 'not_requested';
  const judge_ms = Math.max(0, ...judgements.map(({ ms }) => ms));
  const { ms: _, ...usage } = totalOf(turns);
  const calls = turns.flatMap(providerReceipts);
  const lastWord = voting || blocker ? undefined : spoken.findLast(({ answer }) => answer)?.answer?.position;
  return {
    schema: 'orchestration_run_receipt.v1' as const,
    run_id: subject.run,
    route_id: `orchestra:${strategy}`,
    route_version: 'orchestra-route.v1',
    requested_strategy: strategy,
    effective_strategy: strategy,
    requested_providers: providers,
    configured_providers: providers,
    resolved_providers: providers,
    attempted_providers: distinct(spoken.map(({ provider }) => provider)),
    usable_providers: distinct(
      spoken.filter(({ seat, answer }) => answer && live.some(({ id }) => id === seat)).map(({ provider }) => provider),
    ),
    failed_providers: distinct(absent.map(({ provider }) => provider)),
    degraded_reasons,
    artifacts: [] as string[],
    critical_veto: veto !== undefined,
    quorum_met: ending !== 'quorum',
    quorum_required: quorumOf(subject),
    dispatch_count: calls.length,
    attempts: Math.max(0, ...calls.map(({ attempt }) => attempt)),
    gate_status,
    terminal_state,
    judge_status: bench ? (verdict ? 'passed' : 'failed') : unjudged,
    analysis_verdict,
    provider_receipts: calls,
    worker_receipts: [],
    transitions: [{ sequence: 1, state: terminal_state, analysis_verdict, gate_status }],
    ...(voting && {
      consensus_metrics: {
        total_claims: votable.length,
        agreed_claims: agreed.length,
        dissent_claims: votable.length - agreed.length,
        agreement_ratio: agreed.length / Math.max(1, votable.length),
        critical_veto: veto !== undefined,
      },
    }),
    ...(bench && judging(subject, bench, verdict !== null)),
    question: subject.question,
    language: subject.language,
    seats: seats.map(({ id, speaker, persona }) => ({
      seat: id,
      provider: speaker.name,
      persona: persona?.name ?? null,
    })),
    ending,
    /** Why the gate is blocked. */
    problem: blocker,
    absent,
    round_history: rounds,
    claims,
    /** IDs of the agreed proposals. */
    agreements: agreed.filter(({ kind }) => kind === 'proposal').map(({ id }) => id),
    /** IDs of the risks that two seats or more raised or back. */
    shared_risks: own
      .filter((claim) => claim.kind === 'risk' && (claim.raised_by.length > 1 || claim.supporters.length > 1))
      .map(({ id }) => id),
    /** Every claim that was not agreed, and every agreed one that somebody objected to. */
    dissent: votable.filter(
      ({ status, opponents, objections }) =>
        voting && (status !== 'agreed' || opponents.length + objections.length > 0),
    ),
    judgements,
    verdict,
    /** The judge's, the last stage's or the fastest speaker's. One survivor of a debate never speaks for it. */
    recommendation: verdict?.recommendation ?? lastWord ?? null,
    shortened: turns
      .filter(({ omitted_bytes }) => omitted_bytes > 0)
      .map(({ role, seat, provider, omitted_bytes }) => ({ role, seat, provider, omitted_bytes })),
    usage: { calls: calls.length, ...usage },
    timings: {
      total_ms: rounds.reduce((sum, { ms }) => sum + ms, judge_ms),
      rounds_ms: rounds.map(({ ms }) => ms),
      judge_ms,
    },
  };
}

/** `orchestration_run_receipt.v1`: Autopus's fields, then ours. */
export type Receipt = ReturnType<typeof receiptOf>;

/** The receipt of a debate that could not be held, or was cut off: a spent budget, no provider. */
export function refusedReceipt(
  subject: Pick<Debate, 'run' | 'question' | 'language' | 'strategy'> & { readonly providers?: readonly string[] },
  refusal: Problem,
): Receipt {
  const held = { rounds: [], claims: [], live: [], ending: 'quorum' as const, judgements: [], refusal };
  const providers = [...(subject.providers ?? [])];
  return {
    ...receiptOf({ ...subject, seats: [] }, held),
    requested_providers: providers,
    configured_providers: providers,
  };
}
