import type { Action } from './core/action.js';
import { isProblem, type Problem } from './core/problem.js';
import type { CliResult } from './debate/render.js';
import { type Ballot, openBallot, signDecision, type Verdict } from './engine/approvals.js';
import { type Daemon, type RunOptions, runOnce, startDaemon } from './engine/daemon.js';
import { type DebateRequest, holdDebate } from './engine/debates.js';
import { type LogEntry, readLog } from './engine/history.js';
import { type IdeaOptions, ideaRequest, planRequest } from './engine/ideas.js';
import { answerRequest, controlRequest, kickoffRequest, markerRequest, redoRequest } from './engine/requests.js';
import { type HeldReview, holdReview, type ReviewRequest, reviewRequest } from './engine/reviews.js';
import { grantTrust, type Initialised, initialise, type TrustRequest, trustRequest } from './engine/setup.js';
import { nextActions, readStatus, type Status } from './engine/status.js';
import { type Submission, type SubmitOptions, submit } from './engine/submit.js';
import { Workspace } from './engine/workspace.js';
import type { PlanOrder } from './workflows/idea/hand-off.js';

export { type Config, configJsonSchema } from './config/schema.js';
export type { Action, Change, Job, Notice } from './core/action.js';
export { describeProblem, isProblem, type Problem } from './core/problem.js';
export type { Gate, ProjectReport, RunReport, ScheduleReport } from './core/report.js';
export type { Receipt } from './debate/receipt.js';
export type { Activity } from './engine/activity.js';
export { checkTrigger, type TriggerCheck } from './workflows/review/trigger/check.js';
export type {
  Ballot,
  CliResult,
  Daemon,
  DebateRequest,
  HeldReview,
  IdeaOptions,
  Initialised,
  LogEntry,
  PlanOrder,
  ReviewRequest,
  RunOptions,
  Status,
  SubmitOptions,
  TrustRequest,
  Verdict,
};

/** One repository. Each method does what the command of its name does; an expected failure is a `Problem`. */
export class Kickoff {
  private constructor(private readonly folder: string) {}

  static async open(folder = process.cwd()): Promise<Kickoff | Problem> {
    const workspace = await Workspace.open(folder);
    return isProblem(workspace) ? workspace : new Kickoff(workspace.repository.root);
  }

  /** Each call has a workspace of its own, so that calls may overlap each other and a daemon in this process. */
  private async use<T>(act: (workspace: Workspace) => T | Promise<T>): Promise<T | Problem> {
    const workspace = await Workspace.open(this.folder);
    return isProblem(workspace) ? workspace : act(workspace);
  }

  private ask(request: (status: Status) => Submission | Problem, options?: SubmitOptions): Promise<Status | Problem> {
    return this.use(async (workspace) => submit(workspace, request(await readStatus(workspace)), options));
  }

  init(options?: { providers?: object }): Promise<Initialised | Problem> {
    return this.use((workspace) => initialise(workspace, options));
  }

  /** Trusts the configuration if `confirm`, shown the changes, agrees. */
  trust(confirm: (request: TrustRequest) => boolean | Promise<boolean>): Promise<boolean | Problem> {
    return this.use(async (workspace) => {
      const request = trustRequest(workspace);
      if (isProblem(request)) return request;
      const agreed = await confirm(request);
      if (agreed) grantTrust(workspace, request);
      return agreed;
    });
  }

  run(options?: RunOptions): Promise<Daemon | Problem> {
    return this.use((workspace) => startDaemon(workspace, options));
  }

  runOnce(options?: RunOptions): Promise<Status | Problem> {
    return this.use((workspace) => runOnce(workspace, options));
  }

  dryRun(): Promise<Action[] | Problem> {
    return this.use(async (workspace) => (await nextActions(workspace)).actions);
  }

  status(): Promise<Status | Problem> {
    return this.use(readStatus);
  }

  log(filter?: { project?: string; limit?: number }): Promise<LogEntry[] | Problem> {
    return this.use((workspace) => readLog(workspace, filter));
  }

  new(topic: string, options: SubmitOptions & { project?: string; task?: string } = {}): Promise<Status | Problem> {
    return this.ask((status) => kickoffRequest(status, topic, options), options);
  }

  done(project: string, phase: number, options: SubmitOptions & { output?: string } = {}): Promise<Status | Problem> {
    return this.ask((status) => markerRequest(status, project, phase, options.output), options);
  }

  redo(project: string, phase: number, options: SubmitOptions & { note?: string } = {}): Promise<Status | Problem> {
    return this.ask((status) => redoRequest(status, project, phase, options.note), options);
  }

  control(
    kind: 'pause' | 'resume' | 'cancel' | 'retry',
    name?: string,
    options?: SubmitOptions,
  ): Promise<Status | Problem> {
    return this.ask((status) => controlRequest(status, kind, name), options);
  }

  /** What a person must see before `decide`. */
  ballot(project: string): Promise<Ballot | Problem> {
    return this.use((workspace) => openBallot(workspace, project));
  }

  /** Signs a decision on exactly the documents in the ballot. */
  decide(ballot: Ballot, verdict: Verdict, options?: SubmitOptions): Promise<Status | Problem> {
    return this.use(async (workspace) => submit(workspace, await signDecision(workspace, ballot, verdict), options));
  }

  idea(topic: string, request?: IdeaOptions, options?: SubmitOptions): Promise<Status | Problem> {
    return this.use((workspace) => submit(workspace, ideaRequest(workspace, topic, request), options));
  }

  answer(run: string, answer: string, options?: SubmitOptions): Promise<Status | Problem> {
    return this.ask((status) => answerRequest(status, run, answer), options);
  }

  plan(order: PlanOrder, options?: SubmitOptions): Promise<Status | Problem> {
    return this.use(async (workspace) => submit(workspace, await planRequest(workspace, order), options));
  }

  review(topic: string, request?: ReviewRequest, options?: SubmitOptions): Promise<HeldReview | Problem> {
    return this.use(async (workspace) =>
      holdReview(workspace, await reviewRequest(workspace, topic, request), options),
    );
  }

  debate(question: string, request?: DebateRequest, options?: RunOptions): Promise<CliResult | Problem> {
    return this.use((workspace) => holdDebate(workspace, question, request, options));
  }
}
