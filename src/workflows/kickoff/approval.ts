import * as z from 'zod';
import { conform, parseJson, toJson } from '../../core/data.js';
import type { Event } from '../../core/events.js';
import { LIMITS } from '../../core/limits.js';
import { fold } from '../../core/names.js';
import { isProblem, type Problem, problem } from '../../core/problem.js';
import type { Gate } from '../../core/report.js';
import type { KickoffView } from './project.js';

const approvalSchema = z.object({
  version: z.literal(1),
  repository: z.string(),
  project: z.string(),
  phase: z.int(),
  attempt: z.int(),
  decision: z.enum(['approve', 'reject']),
  reason: z.string().nullable(),
  documents: z.record(z.string(), z.string()),
  at: z.string(),
  signature: z.string(),
});

export type Statement = Omit<z.output<typeof approvalSchema>, 'signature'>;

/** A decision that counts. */
export interface Ruling {
  readonly path: string;
  readonly decision: 'approve' | 'reject';
  readonly reason: string | null;
  readonly by: string;
  readonly verified: boolean;
}

function listed(documents: Gate['documents']): string[] {
  return Object.entries(documents)
    .map(([path, id]) => `${id} ${path.normalize('NFC')}`)
    .sort();
}

export function sameDocuments(a: Gate['documents'] | undefined, b: Gate['documents']): boolean {
  return a !== undefined && listed(a).join('\n') === listed(b).join('\n');
}

/** The exact text that is signed. */
export function payloadOf({
  version,
  repository,
  project,
  phase,
  attempt,
  decision,
  reason,
  documents,
  at,
}: Statement): string {
  return JSON.stringify([
    version,
    repository,
    project,
    phase,
    attempt,
    decision,
    reason,
    listed(documents),
    at,
  ]).normalize('NFC');
}

export function approvalText(statement: Statement, signature: string): string {
  return toJson({ ...statement, signature });
}

function mismatch(statement: Statement, project: string, gate: Gate): string | undefined {
  if (statement.repository !== gate.repository) return 'it was given in another repository';
  if (fold(statement.project) !== fold(project)) return 'it was given for another project';
  if (statement.phase !== gate.phase) return 'it was given for another phase';
  if (statement.attempt !== gate.attempt)
    return `it was given for attempt ${statement.attempt}, and this is attempt ${gate.attempt}`;
  return sameDocuments(statement.documents, gate.documents)
    ? undefined
    : 'the documents have changed since it was signed';
}

/** A signed decision, if it is by a listed approver and about exactly this gate. */
async function readApproval(
  { path }: Event,
  project: string,
  gate: Gate,
  view: KickoffView,
): Promise<Ruling | Problem | undefined> {
  const file = await view.read(path, LIMITS.controlBytes);
  if (!file || isProblem(file)) return file;
  const remedy = `Run "kickoff approve ${project}" to decide on the documents as they are.`;
  const checked = conform(parseJson(file.text, path), approvalSchema, path, 'invalid_approval');
  if (isProblem(checked))
    return problem('invalid_approval', path, `It is not a signed decision. ${checked.message}`, remedy);
  const statement = checked.value;
  const cause = mismatch(statement, project, gate);
  if (cause) return problem('approval_void', path, `The decision is void: ${cause}.`, remedy);
  const by = await view.signer(payloadOf(statement), statement.signature);
  if (by !== undefined) return { path, decision: statement.decision, reason: statement.reason, by, verified: true };
  const listing = 'Sign with a listed key, or add this one under approval.approvers and run "kickoff trust".';
  return problem('approval_unverified', path, 'Its signature is not that of a listed approver.', listing);
}

/** The decision on a gate among a project's events, and why others do not count. A rejection outweighs an approval. */
export async function readRuling(
  events: readonly Event[],
  project: string,
  gate: Gate,
  view: KickoffView,
): Promise<{ ruling?: Ruling; problems: Problem[] }> {
  const rulings: Ruling[] = [];
  const problems: Problem[] = [];
  for (const event of events.filter(({ phase }) => phase === gate.phase)) {
    const { kind, path } = event;
    if (kind === 'approval') {
      const result = await readApproval(event, project, gate, view);
      if (isProblem(result)) problems.push(result);
      else if (result) rulings.unshift(result);
    } else if (gate.phase === 3 && view.settings.approval.mode === 'file') {
      rulings.push({ path, decision: 'approve', reason: null, by: 'unverified', verified: false });
    } else if (gate.phase === 3) {
      problems.push(
        problem(
          'marker_not_approval',
          path,
          'A marker approves nothing: approval takes a signature.',
          `Run "kickoff approve ${project}".`,
        ),
      );
    }
  }
  return { ruling: rulings.find(({ decision }) => decision === 'reject') ?? rulings[0], problems };
}
