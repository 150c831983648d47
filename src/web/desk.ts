import { setMaxListeners } from 'node:events';
import { projectPaths } from '../core/paths.js';
import { isProblem, type Problem, problem } from '../core/problem.js';
import type { Listener } from '../engine/activity.js';
import { type Ballot, diffOf, openBallot, signDecision } from '../engine/approvals.js';
import { ideaRequest, planRequest } from '../engine/ideas.js';
import { findReport, nameOf } from '../engine/reports.js';
import { answerRequest, controlRequest, kickoffRequest, markerRequest, redoRequest } from '../engine/requests.js';
import { reviewRequest } from '../engine/reviews.js';
import type { Status } from '../engine/status.js';
import { drop, type Submission, type SubmitOptions, seeThrough } from '../engine/submit.js';
import { Workspace } from '../engine/workspace.js';
import { lockHolder } from '../repo/lock.js';
import { sameDocuments } from '../workflows/kickoff/approval.js';
import { isServed, Library } from './library.js';
import type { Accepted, BallotView, Command, Decision, Refusal, Shown } from './protocol.js';

export interface DeskOptions {
  /** The key that signs, as for `kickoff approve --key`. */
  readonly key?: string;
  readonly onActivity: Listener;
  readonly onFault: (error: unknown) => void;
}

async function submissionOf(command: Command, workspace: Workspace, status: Status): Promise<Submission | Problem> {
  switch (command.do) {
    case 'kickoff':
      return kickoffRequest(status, command.topic, { project: command.project });
    case 'idea':
      return ideaRequest(workspace, command.topic, { auto: command.auto });
    case 'plan':
      return planRequest(workspace, { idea: command.idea });
    case 'review':
      return reviewRequest(workspace, command.topic);
    case 'answer':
      return answerRequest(status, command.name, command.answer);
    case 'done':
      return markerRequest(status, command.name, command.phase);
    case 'redo':
      return redoRequest(status, command.name, command.phase, command.note);
    case 'continue': {
      const report = findReport(status, command.name);
      return isProblem(report) ? report : { files: [], names: [nameOf(report)] };
    }
    default:
      return controlRequest(status, command.do, command.name);
  }
}

function isSameGate(shown: Shown, { gate }: Ballot): boolean {
  const { phase, attempt, repository, documents } = shown;
  const isSameRequest = phase === gate.phase && attempt === gate.attempt && repository === gate.repository;
  return isSameRequest && sameDocuments(documents, gate.documents);
}

/** Takes what a person asks for. It answers once the files are dropped; without a daemon the work goes on in here. */
export class Desk {
  private readonly stopping = new AbortController();
  private readonly underWay = new Set<Promise<unknown>>();

  constructor(
    private readonly root: string,
    private readonly options: DeskOptions,
  ) {
    setMaxListeners(0, this.stopping.signal);
  }

  private get running(): SubmitOptions {
    return { signal: this.stopping.signal, onActivity: this.options.onActivity };
  }

  private track<T>(work: Promise<T>): Promise<T> {
    const forget = (): boolean => this.underWay.delete(work);
    this.underWay.add(work);
    work.then(forget, forget);
    return work;
  }

  /** A workspace serves one call at a time, so each request has its own. */
  private async use<T>(act: (workspace: Workspace) => Promise<T>): Promise<T | Problem> {
    const workspace = await Workspace.open(this.root);
    return isProblem(workspace) ? workspace : this.track(act(workspace));
  }

  private async hand(
    workspace: Workspace,
    submission: Submission | Problem,
    until?: SubmitOptions['until'],
  ): Promise<Accepted | Problem> {
    if (isProblem(submission)) return submission;
    const refusal = await drop(workspace, submission);
    if (refusal) return refusal;
    const { names } = submission;
    if (lockHolder(workspace.repository)?.role !== 'daemon')
      this.track(seeThrough(workspace, names, { ...this.running, until })).catch(this.options.onFault);
    return { names, paths: submission.files.map(({ path }) => path) };
  }

  command(command: Command, status: Status): Promise<Accepted | Problem> {
    const until = command.do === 'pause' || command.do === 'cancel' ? 'recorded' : 'settled';
    return this.use(async (workspace) => this.hand(workspace, await submissionOf(command, workspace, status), until));
  }

  private async open(workspace: Workspace, name: string): Promise<Ballot | Problem> {
    const ballot = await openBallot(workspace, name, this.running);
    const outside = isProblem(ballot) ? undefined : ballot.documents.find(({ path }) => !isServed(path));
    if (!outside) return ballot;
    const cause = 'It is outside memory/ and .autopus/, so the page cannot show it for you to sign.';
    return problem('not_served', outside.path, cause, `Run "kickoff approve ${name}" in a terminal.`);
  }

  private async present(workspace: Workspace, ballot: Ballot, shown?: Shown): Promise<BallotView> {
    const { project, gate, documents, plan, openItems, advice, changes } = ballot;
    const library = new Library(workspace.repository);
    // Another gate is about other files, and a difference between those would say nothing.
    const isComparable = shown && Object.keys(shown.documents).join() === Object.keys(gate.documents).join();
    const sinceShown = isComparable ? await diffOf(workspace, shown.documents, gate.documents) : '';
    return {
      gate,
      documents: documents.map(({ path, id, text }) => ({ ...library.render(path, text, project), id })),
      plan,
      openItems,
      advice: advice ? library.render(projectPaths.advice(project.project), advice, project) : null,
      changes,
      sinceShown: shown && !isSameGate(shown, ballot) ? sinceShown : null,
    };
  }

  ballot(name: string, shown?: Shown): Promise<BallotView | Problem> {
    return this.use(async (workspace) => {
      const ballot = await this.open(workspace, name);
      return isProblem(ballot) ? ballot : this.present(workspace, ballot, shown);
    });
  }

  /** Signs only if the open gate is the one that the page showed. */
  decide({ name, shown, decision, reason }: Decision): Promise<Accepted | Refusal | Problem> {
    return this.use(async (workspace) => {
      const ballot = await this.open(workspace, name);
      if (isProblem(ballot)) return ballot;
      if (isSameGate(shown, ballot))
        return this.hand(workspace, await signDecision(workspace, ballot, { decision, reason, key: this.options.key }));
      const cause = 'Nothing was signed: the request changed while you were reading it.';
      return {
        problem: problem('documents_changed', null, cause, 'Read the change, then decide again.'),
        ballot: await this.present(workspace, ballot, shown),
      };
    });
  }

  /** Winds the work down as Ctrl-C does for any command: finished turns are kept. */
  async close(): Promise<void> {
    this.stopping.abort();
    while (this.underWay.size > 0) await Promise.allSettled(this.underWay);
  }
}
