import { toJson } from '../../core/data.js';
import { runPaths } from '../../core/paths.js';
import { Interrupted, type Spend } from '../../core/speaker.js';
import type { Receipt } from '../../debate/receipt.js';
import { recordAt, statOf } from '../../repo/files.js';
import { completenessOf } from '../../workflows/review/policy.js';
import { findingsOf, renderReview } from '../../workflows/review/report.js';
import { type ReviewState, reviewSchema } from '../../workflows/review/state.js';
import type { RunOptions } from '../daemon.js';
import { drop, seeThrough } from '../submit.js';
import type { Workspace } from '../workspace.js';
import type { Session, SessionRecord } from './record.js';
import type { Standing } from './standing.js';

const CLOSED_EARLY = 'closed_early';

/** A debate that was cut short must not read as one that ran its course. */
function marked(record: SessionRecord, receipt: Receipt): Receipt {
  if (receipt.problem || receipt.ending !== 'rounds' || receipt.round_history.length >= record.session.rounds)
    return receipt;
  const gate_status = 'degraded' as const;
  return {
    ...receipt,
    gate_status,
    degraded_reasons: [...receipt.degraded_reasons, CLOSED_EARLY],
    transitions: receipt.transitions.map((transition) => ({ ...transition, gate_status })),
  };
}

function stateOf(session: Session, receipt: Receipt): ReviewState {
  const { topic, createdAt, language, project, speakers, rounds, quorum, context } = session;
  return reviewSchema.parse({
    version: 1,
    kind: 'review',
    topic,
    created_at: createdAt,
    language,
    project,
    providers: speakers,
    rounds,
    quorum,
    options: context.options,
    constraints: context.constraints,
    // Its caller has been told of the failure, so the daemon neither tries again nor calls a person: it records it.
    ...(completenessOf(receipt) === 'failed' && { try: 2, unasked: { starts_at: createdAt } }),
  });
}

/** Hands a finished deliberation to the engine as a review whose job is done, and waits for the commit. */
export async function fileReview(
  workspace: Workspace,
  record: SessionRecord,
  finished: Receipt,
  spend: Spend,
  { signal, onActivity }: RunOptions,
): Promise<void> {
  const { id } = record.session;
  const path = runPaths.state(id);
  const receipt = record.noted('result')?.receipt ?? marked(record, finished);
  record.note('result', { receipt });
  if (!record.noted('filed') && !statOf(workspace.repository.path(path))) {
    const state = stateOf(record.session, receipt);
    const outcome = { state: 'done', input: null, output: receipt, spend } as const;
    workspace.records.write({ run: id, try: state.try }, { input: null, outcome });
    const refusal = await drop(workspace, { files: [{ path, text: toJson(state) }], names: [id] });
    if (refusal) throw new Interrupted(refusal);
  }
  if (!record.noted('filed')) record.note('filed', { at: new Date().toISOString() });
  await seeThrough(workspace, [id], { signal, onActivity, until: 'recorded' });
}

// The type is inferred: this is the format that the synthesis is answered in.
export function outcomeOf({ repository }: Workspace, { session }: SessionRecord, { receipt, templates }: Standing) {
  const { agreed, cautions, recommendation } = findingsOf(receipt);
  const state = recordAt<ReviewState>(repository.path(runPaths.state(session.id)));
  return {
    completeness: completenessOf(receipt),
    closed_early: receipt.degraded_reasons.includes(CLOSED_EARLY),
    agreements: agreed.map(({ text }) => text),
    cautions: cautions.map(({ text }) => text),
    recommendation,
    report: renderReview(receipt, templates),
    output: state?.output ?? null,
  };
}
