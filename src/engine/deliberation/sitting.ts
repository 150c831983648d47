import type { Job } from '../../core/action.js';
import { type Problem, problem } from '../../core/problem.js';
import { openProviders } from '../../providers/panel.js';
import { openTools, type Supervision } from '../tools.js';
import type { Workspace } from '../workspace.js';
import { SessionRecord } from './record.js';
import { type Replay, replay, type Sitting } from './replay.js';

const NO_CALLS: Supervision = { signal: AbortSignal.abort(), wanted: () => false, emit: () => undefined };

/** The same journal, budget and trust as a job has. Without supervision, no model can be called. */
export async function inSitting<Result>(
  workspace: Workspace,
  { session: { id } }: SessionRecord,
  work: (sitting: Sitting) => Promise<Result>,
  supervision = NO_CALLS,
): Promise<Result> {
  const job: Job = { kind: 'job', run: id, try: 1, subject: id, label: 'review', input: null };
  const { root, stateDir } = workspace.repository;
  const providers = openProviders({ root, stateDir, sharing: () => workspace.board });
  const sitting = openTools(workspace, providers, job, supervision);
  return work(sitting).finally(() => sitting.panel.close());
}

export function peek(workspace: Workspace, record: SessionRecord): Promise<Replay> {
  return inSitting(workspace, record, (sitting) => replay(record, sitting));
}

/** The deliberation with an ID. Without one, the only one that is open, or the latest if none is. */
export function findSession({ repository }: Workspace, id: string | undefined): SessionRecord | Problem {
  const named = id === undefined ? undefined : SessionRecord.find(repository, id.trim().normalize('NFC'));
  if (named) return named;
  const all = SessionRecord.all(repository);
  const open = all.filter((record) => !record.noted('filed'));
  const only = open.length > 1 ? undefined : (open[0] ?? all.at(-1));
  if (id === undefined && only) return only;
  const ids = open.slice(-10).map(({ session }) => session.id);
  const remedy = ids.length > 0 ? `Give session_id; open are ${ids.join(', ')}.` : 'Call deliberation_start.';
  return id === undefined && open.length > 1
    ? problem('ambiguous_session', null, `${open.length} deliberations are open.`, remedy)
    : problem('unknown_session', null, `There is no deliberation${id === undefined ? '' : ` "${id}"`}.`, remedy);
}
