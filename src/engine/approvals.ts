import { approvalKeyFile } from '../config/user.js';
import { eventPath } from '../core/events.js';
import { isProblem, type Problem, problem } from '../core/problem.js';
import type { Gate, ProjectReport } from '../core/report.js';
import { tryGit } from '../repo/git.js';
import { sign, signerOf } from '../repo/signatures.js';
import { approvalText, payloadOf, type Statement } from '../workflows/kickoff/approval.js';
import { type Briefing, readBriefing } from '../workflows/kickoff/briefing.js';
import { findProject } from './requests.js';
import { inspect } from './status.js';
import { type Submission, type SubmitOptions, seeThrough } from './submit.js';
import type { Workspace } from './workspace.js';

/** What a person is shown before deciding. It is made from the documents themselves, never from the request's file. */
export interface Ballot extends Briefing {
  readonly project: ProjectReport;
  readonly gate: Gate;
  /** A unified diff against the documents of the request before this one; null if there was none. */
  readonly changes: string | null;
}

export interface Verdict {
  readonly decision: 'approve' | 'reject';
  readonly reason?: string;
  /** An existing SSH key, or the public half of one in an agent or on a token. The key that `init` made otherwise. */
  readonly key?: string;
  /** Lets ssh-keygen ask for a passphrase on the terminal. */
  readonly interactive?: boolean;
}

/** The difference between two sets of a gate's documents. */
export async function diffOf(
  { repository }: Workspace,
  before: Gate['documents'],
  after: Gate['documents'],
): Promise<string> {
  const earlier = Object.values(before);
  const parts = Object.entries(after).map(async ([path, id], index) => {
    const old = before[path] ?? earlier[index] ?? '';
    if (old === id) return '';
    const isKnown = /^[0-9a-f]{40,64}$/.test(old);
    const diff = isKnown
      ? await tryGit(repository.root, ['diff', '--no-color', '--no-ext-diff', '--no-textconv', '--text', old, id])
      : undefined;
    const hunks = diff?.ok
      ? diff.stdout.toString().replace(/^[\s\S]*?^(?=@@)/m, '')
      : '(changed; the earlier version is not in this clone)\n';
    return `--- a/${path}\n+++ b/${path}\n${hunks}`;
  });
  return (await Promise.all(parts)).join('');
}

/** The open gate of a project. An edit or a marker that is still pending is committed first. */
export async function openBallot(
  workspace: Workspace,
  name: string,
  options: SubmitOptions = {},
): Promise<Ballot | Problem> {
  let inspection = await inspect(workspace);
  let project = findProject(inspection.status, name);
  if (!isProblem(project) && project.state === 'running' && !workspace.setup.invalid) {
    await seeThrough(workspace, [project.project], { ...options, until: 'recorded' });
    inspection = await inspect(workspace);
    project = findProject(inspection.status, name);
  }
  if (isProblem(project)) return project;
  const { gate, problems, next } = project;
  const briefing = gate && (await readBriefing(project.project, gate, inspection.view()));
  if (!gate || !briefing) {
    const cause = problems[0] ? ` ${problems[0].path ?? ''}: ${problems[0].message}` : '';
    const remedy = problems[0]?.remedy ?? (next ? `Next: ${next}` : 'See "kickoff status".');
    return problem(
      'no_open_gate',
      null,
      `${project.project} is not waiting for approval; it waits for ${project.waiting_for}.${cause}`,
      remedy,
    );
  }
  return {
    ...briefing,
    project,
    gate,
    changes: gate.previous ? await diffOf(workspace, gate.previous, gate.documents) : null,
  };
}

/** Signs a decision on exactly the versions in the gate. If they have changed since, the daemon finds it void. */
export async function signDecision(
  workspace: Workspace,
  { project, gate }: Pick<Ballot, 'project' | 'gate'>,
  verdict: Verdict,
): Promise<Submission | Problem> {
  const { decision, key = approvalKeyFile(), interactive = false } = verdict;
  const reason = verdict.reason?.trim().replace(/\r\n?/g, '\n') || null;
  if (decision === 'reject' && (reason === null || reason.length > 20_000)) {
    return problem('usage', null, 'A rejection needs a reason, of at most 20,000 characters.', 'Say what must change.');
  }
  const { repository, phase, attempt, documents } = gate;
  const statement: Statement = {
    version: 1,
    repository,
    project: project.project,
    phase,
    attempt,
    decision,
    reason,
    documents,
    at: new Date().toISOString(),
  };
  const signature = await sign(payloadOf(statement), key, interactive);
  if (isProblem(signature)) return signature;
  const { setup } = workspace;
  // A clone that was never trusted can still sign for a daemon elsewhere that lists the key.
  const approvers = [...setup.approvers, ...setup.requestedApprovers];
  if ((await signerOf(payloadOf(statement), signature, approvers)) === undefined) {
    return problem(
      'not_an_approver',
      null,
      `The key ${key} is not among the approvers.`,
      'Pass a listed key with --key, or add this one under approval.approvers and run "kickoff trust".',
    );
  }
  return {
    files: [{ path: eventPath(project.task_id, 'approval', phase), text: approvalText(statement, signature) }],
    names: [project.project],
  };
}
