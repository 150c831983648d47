import { setTimeout as sleep } from 'node:timers/promises';
import type { Job, JobState } from '../core/action.js';
import { oneLine } from '../core/escape.js';
import { isProblem, messageOf, type Problem, problem } from '../core/problem.js';
import { Interrupted } from '../core/speaker.js';
import { describeSpend } from '../core/spend.js';
import type { Decision } from '../core/workflow.js';
import { budgetRenewsAt, openProviders, type Providers } from '../providers/panel.js';
import { codeOf } from '../repo/files.js';
import { reach } from '../repo/points.js';
import type { Feed } from './activity.js';
import { idOf, type JobId, type JobRecord } from './job-records.js';
import { openTools } from './tools.js';
import { workflowOf } from './workflows.js';
import type { Workspace } from './workspace.js';

interface Running {
  readonly key: string;
  readonly job: Job;
  readonly isEffect: boolean;
  readonly abort: AbortController;
  wanted: boolean;
  ended?: Promise<void>;
}

const DISK_RETRY_MS = 3000;
const CALL_GRACE_MS = 2000;
const EFFECT_GRACE_MS = 15_000;

/** Runs jobs beside the loop, and keeps each in step with what its key last asked for. */
export class Jobs {
  readonly providers: Providers;
  private readonly running = new Map<string, Running>();
  /** Jobs that stopped for a reason that starting again would only meet again, with the time at which it lapses. */
  private readonly held = new Map<string, { key: string; until: number }>();
  /** Records that could not be written. */
  private readonly unsaved = new Map<string, JobRecord>();

  constructor(
    private readonly workspace: Workspace,
    private readonly feed: Feed,
    private readonly onEnd: (key: string, job: Job) => void,
    /** Asked before each call. */
    private readonly mayGoOn: (job: Job) => boolean = () => true,
  ) {
    const { root, stateDir } = workspace.repository;
    this.providers = openProviders({ root, stateDir, sharing: () => workspace.board });
  }

  get isBusy(): boolean {
    return this.running.size > 0;
  }

  get active(): Job[] {
    return [...this.running.values()].map(({ job }) => job);
  }

  canStart(job: JobId): boolean {
    return !this.held.has(idOf(job)) && this.stateOf(job).state === 'idle';
  }

  stateOf(job: JobId): JobState {
    if (this.running.has(idOf(job))) return { state: 'running' };
    const record = this.unsaved.get(idOf(job));
    if (!record) return this.workspace.records.stateOf(job, false);
    return record.outcome ?? { state: 'idle', started: true, held: record.held };
  }

  /** Lets held jobs try again: a key's, those whose time has come, or all. Gives their keys. */
  release(which: (key: string, until: number) => boolean): string[] {
    const released = [...this.held].filter(([, { key, until }]) => which(key, until));
    for (const [id] of released) this.held.delete(id);
    return released.map(([, { key }]) => key);
  }

  /** Brings running jobs in line with the latest decisions. An effect always runs to its end. */
  restrain(decisionOf: (key: string) => Decision | undefined, aborted: ReadonlySet<string>): void {
    for (const [id, run] of this.running) {
      if (run.isEffect) continue;
      const { action, abort } = decisionOf(run.key) ?? {};
      run.wanted = action?.kind === 'job' && idOf(action) === id;
      if (!run.wanted && (abort || aborted.has(run.key) || action?.kind === 'job')) run.abort.abort();
    }
  }

  start(key: string, job: Job, isEffect = false): void {
    const id = idOf(job);
    if (!this.canStart(job)) return;
    const run: Running = { key, job, isEffect, abort: new AbortController(), wanted: true };
    this.running.set(id, run);
    run.ended = this.run(run).finally(() => {
      this.running.delete(id);
      this.onEnd(key, job);
    });
  }

  private async perform(run: Running, input: unknown): Promise<JobRecord['outcome']> {
    const { workspace, feed } = this;
    const { job } = run;
    workspace.records.write(job, { input });
    reach(run.isEffect ? 'dispatch:recorded' : 'job:started');
    feed.emit({ kind: 'job', subject: job.subject, run: job.run, state: 'started', message: `${job.label}: started` });
    const supervision = {
      signal: run.abort.signal,
      wanted: () => run.wanted && this.mayGoOn(job),
      emit: feed.emit.bind(feed),
    };
    const { tools, panel } = openTools(workspace, this.providers, job, supervision);
    const output = await Promise.resolve(workflowOf(run.key).workflow.perform?.(input, tools)).finally(() =>
      panel.close(),
    );
    const spend = panel.spend();
    return isProblem(output) ? { state: 'failed', problem: output, spend } : { state: 'done', input, output, spend };
  }

  /** What an exception means: an interruption or a full disk holds the job, anything else is a bug that fails it. */
  private afterError({ key, job }: Running, error: unknown): Pick<JobRecord, 'held' | 'outcome'> {
    const hold = (held: Problem | undefined, until: number): Pick<JobRecord, 'held'> => {
      if (held) this.held.set(idOf(job), { key, until });
      return { held };
    };
    if (error instanceof Interrupted) {
      return hold(
        error.reason,
        error.reason?.code === 'budget_day' ? Number(budgetRenewsAt()) : Number.POSITIVE_INFINITY,
      );
    }
    const cause = oneLine(messageOf(error), 300);
    // A folder that cannot be made, for whatever reason, is reported as ENOENT.
    const isFolder = (error as NodeJS.ErrnoException | undefined)?.syscall === 'mkdir';
    if (isFolder || /^E(NOSPC|DQUOT|ROFS|ACCES|MFILE|NFILE|IO)$/.test(codeOf(error) ?? '')) {
      return hold(
        problem(
          'journal_failed',
          null,
          `The journal cannot be written: ${cause}`,
          'Free some disk space, or fix the permissions of .git.',
        ),
        Date.now() + DISK_RETRY_MS,
      );
    }
    const failure = problem(
      'internal_error',
      null,
      `The ${job.label} failed: ${cause}`,
      'Check any templates in memory/templates; otherwise report this as a bug.',
    );
    return {
      outcome: { state: 'failed', problem: failure, spend: { calls: 0, inputTokens: 0, outputTokens: 0, usd: null } },
    };
  }

  private async run(run: Running): Promise<void> {
    const { workspace, feed } = this;
    const { job } = run;
    const before = this.unsaved.get(idOf(job)) ?? workspace.records.read(job);
    const input = before?.input ?? job.input;
    this.unsaved.delete(idOf(job));
    const { outcome, held } = await this.perform(run, input).then(
      (result): Pick<JobRecord, 'held' | 'outcome'> => ({ outcome: result }),
      (error: unknown) => this.afterError(run, error),
    );
    try {
      workspace.records.write(job, { input, outcome, held });
    } catch {
      this.unsaved.set(idOf(job), { input, outcome, held });
    }
    reach(run.isEffect ? 'dispatch:finished' : 'job:finished');
    const state = !outcome ? 'stopped' : outcome.state === 'done' ? 'finished' : 'failed';
    const spent = outcome?.spend.calls ? ` (${describeSpend(outcome.spend)})` : '';
    feed.emit({ kind: 'job', subject: job.subject, run: job.run, state, message: `${job.label}: ${state}${spent}` });
    if (held?.code.startsWith('budget') && before?.held?.code !== held.code) {
      const notice = {
        event: 'budget_spent',
        title: `${job.subject}: budget spent`,
        text: `${held.message} ${held.remedy}`,
      } as const;
      feed.emit({ kind: 'notice', subject: job.subject, notice, message: notice.title });
    }
  }

  /** Starts no more calls, and gives those in flight a moment to be journaled before it ends them. */
  async stop(): Promise<void> {
    await Promise.all(
      [...this.running.values()].map(async (run) => {
        run.wanted = false;
        await Promise.race([
          run.ended,
          sleep(run.isEffect ? EFFECT_GRACE_MS : CALL_GRACE_MS, undefined, { ref: false }),
        ]);
        run.abort.abort();
        await run.ended;
      }),
    );
  }
}
