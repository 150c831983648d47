import { type Problem, problem } from '../../core/problem.js';
import type { Receipt } from '../../debate/receipt.js';
import type { Strategy } from '../../debate/setup.js';

export interface Expected {
  readonly strategy: Strategy;
  readonly providers: readonly string[];
}

/** What a receipt must show before a brainstorm is saved. It may come from a record that another version wrote. */
export function checkReceipt(receipt: Partial<Receipt>, { strategy, providers }: Expected): Problem | undefined {
  const spoken = receipt.round_history?.filter(({ turns }) => turns.filter(({ answer }) => answer).length >= 2) ?? [];
  const session = receipt.fresh_judge_session;
  const demands = {
    'a known schema': receipt.schema === 'orchestration_run_receipt.v1',
    'the requested strategy': receipt.requested_strategy === strategy && receipt.effective_strategy === strategy,
    'the requested providers': `${receipt.requested_providers?.toSorted()}` === `${providers.toSorted()}`,
    'an open gate': receipt.quorum_met && (receipt.gate_status === 'passed' || receipt.gate_status === 'degraded'),
    'the dissent': Array.isArray(receipt.dissent),
    ...(strategy === 'debate' && {
      'two rounds': spoken.length >= 2,
      "a judge's verdict": receipt.judge_status === 'passed' && receipt.verdict?.recommendation.trim(),
      'a fresh session for the judge': session?.isolated && session.verified,
    }),
  };
  const missing = Object.entries(demands).flatMap(([demand, met]) => (met ? [] : demand));
  if (missing.length === 0) return undefined;
  const message = `The debate's receipt does not show ${missing.join(', ')}, so nothing was saved.`;
  return problem('invalid_receipt', null, message, 'Retry the run; finished turns are not paid for twice.');
}

/** The providers that failed in no role. */
export function stillWorking(receipt: Receipt): string[] {
  const judges = receipt.judge_status === 'failed' ? receipt.judgements.map(({ provider }) => provider) : [];
  return receipt.requested_providers.filter((name) => ![...receipt.failed_providers, ...judges].includes(name));
}
