import type { Problem } from '../../core/problem.js';
import type { Spend } from '../../core/speaker.js';
import type { Templates } from '../../core/templates.js';
import type { Workspace } from '../workspace.js';
import type { SessionRecord } from './record.js';
import { type Replay, replay } from './replay.js';
import { turnIdOf } from './respond.js';
import { inSitting } from './sitting.js';

/** Each status, with the tool that takes it further. */
const NEXT = {
  active: 'deliberation_run_until_blocked',
  running: 'deliberation_run_until_blocked',
  blocked: 'deliberation_route_turn',
  held: 'deliberation_run_until_blocked',
  awaiting_synthesis: 'deliberation_synthesize',
  completed: null,
  failed: 'deliberation_history',
} as const;

type Status = keyof typeof NEXT;
export const STATUSES = Object.keys(NEXT) as [Status, ...Status[]];

/** A deliberation as it is now. */
export interface Standing extends Replay {
  readonly summary: ReturnType<typeof summaryOf>;
  /** Why it is held, or has failed. */
  readonly problem?: Problem;
  readonly templates: Templates;
}

function statusOf(record: SessionRecord, { open, receipt }: Replay, isInHand: boolean): Status {
  if (open.length === 0 && record.noted('filed')) return receipt.problem ? 'failed' : 'completed';
  if (isInHand) return 'running';
  if (record.noted('held')?.problem) return 'held';
  if (record.noted('closing') || open.every(({ round }) => round === undefined)) return 'awaiting_synthesis';
  return open.every(({ manual }) => manual) ? 'blocked' : 'active';
}

// The type is inferred: this is the format that the tools answer in.
function summaryOf(record: SessionRecord, { open, receipt }: Replay, status: Status, spend: Spend) {
  const { id, topic, speakers, leftOut, rounds } = record.session;
  const closing = record.noted('closing');
  return {
    session_id: id,
    topic,
    status,
    next: closing && NEXT[status] === NEXT.active ? NEXT.awaiting_synthesis : NEXT[status],
    speakers,
    left_out: leftOut,
    absent: receipt.absent.map(({ seat, failure }) => ({ speaker: seat, reason: failure.message })),
    round: open[0]?.round ?? receipt.round_history.length,
    rounds: closing?.after ?? rounds,
    responses: receipt.round_history.flatMap(({ turns }) => turns).filter(({ answer }) => answer).length,
    open_turns: open.map((turn) => ({ turn_id: turnIdOf(turn), speaker: turn.speaker, manual: turn.manual })),
    calls: spend.calls,
    cost_usd: spend.usd,
  };
}

export function readStanding(workspace: Workspace, record: SessionRecord): Promise<Standing> {
  return inSitting(workspace, record, async (sitting) => {
    // Before the turns are read: work that ends in between must not look as if it had been given up.
    const { isInHand } = record;
    const now = await replay(record, sitting);
    const status = statusOf(record, now, isInHand);
    const cause = status === 'held' ? record.noted('held')?.problem : status === 'failed' && now.receipt.problem;
    const summary = summaryOf(record, now, status, sitting.panel.spend());
    return { ...now, summary, problem: cause || undefined, templates: sitting.tools.templates };
  });
}
