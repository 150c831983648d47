import type { Edit, Job } from '../../core/action.js';
import { oneLine } from '../../core/escape.js';
import { isProblem, type Problem } from '../../core/problem.js';
import { awaitJob, blockRun, type Run, type RunOutcome, runChange } from '../../core/run.js';
import type { Spend } from '../../core/speaker.js';
import { type File, settlesAt } from '../../core/view.js';
import type { Receipt } from '../../debate/receipt.js';
import { recordEdits } from '../../debate/record.js';
import { adviceEdits, reportEdit, resultOf } from './closing.js';
import { readSubject } from './intake.js';
import type { ReviewInput } from './job.js';
import { enter, readLedger } from './ledger.js';
import { completenessOf } from './policy.js';
import { projectFacts, projectOf } from './project.js';
import { type ReviewView, reviewOptions } from './settings.js';
import { type ReviewState, stateOf } from './state.js';
import { checkTrigger } from './trigger/check.js';

type Review = Run<ReviewState>;
type Paid = { edits?: Edit[]; spend?: Spend };

/** An unasked review that cannot go on is cancelled: nobody is waiting for it, so nobody is called to repair it. */
function drop({ id, state }: Review, reason: string, trigger: string, paid: Paid = {}): RunOutcome {
  const dropped: ReviewState = { ...state, status: 'cancelled', dropped: reason };
  return runChange(id, dropped, { summary: `cancel the review (${reason})`, trigger, ...paid });
}

/** A review that could not start is tried once more; turns that were answered are not paid for again. */
function fail(run: Review, cause: Problem, paid: Paid): RunOutcome {
  const { id, state } = run;
  if (state.try === 1) {
    const change = { summary: `try the review again (${cause.code})`, trigger: 'job', spend: paid.spend };
    return runChange(id, { ...state, try: 2 }, change);
  }
  if (!state.unasked) return blockRun(run, cause, paid);
  return drop({ ...run, state: { ...state, problem: cause } }, cause.code, 'job', paid);
}

async function record(run: Review, receipt: Receipt, spend: Spend, view: ReviewView): Promise<RunOutcome> {
  const { id } = run;
  const completeness = completenessOf(receipt);
  const edits = recordEdits(id, receipt, view.templates);
  if (completeness === 'failed') return fail(run, receipt.problem as Problem, { edits, spend });
  const finished = { ...run.state, finished_at: view.now.toISOString(), result: resultOf(receipt, completeness) };
  const report = reportEdit(id, finished, receipt, view);
  const state: ReviewState = { ...finished, status: 'done', output: report.path };
  // A run that came as a state file, as a deliberation does, was never opened here.
  const ledger = await readLedger(view);
  const entry = { run: id, at: state.created_at, topic: oneLine(state.topic, 1000), project: state.project };
  if (!isProblem(ledger) && !ledger.recent.some((one) => one.run === id)) edits.push(enter(ledger, entry));
  return runChange(id, state, {
    summary: completeness === 'complete' ? 'record the review' : `record the review (${completeness})`,
    trigger: 'job',
    actor: receipt.usable_providers.join(', ') || undefined,
    spend,
    edits: [...edits, report, ...(await adviceEdits(state, view))],
  });
}

/** Takes the result of the run on the same topic once there is one. If there will be none, one that was asked for goes on alone. */
async function follow(run: Review, leader: string, view: ReviewView): Promise<RunOutcome> {
  const { id } = run;
  const { status, result, output, reuses, try: attempt = 1 } = (await stateOf(leader, view)) ?? {};
  if (result && output) {
    const state: ReviewState = { ...run.state, status: 'done', finished_at: view.now.toISOString(), output, result };
    const edits = await adviceEdits(state, view);
    return runChange(id, state, { summary: `reuse the result of ${leader}`, trigger: 'sequence', edits });
  }
  const waitingFor = `${leader}, which is about the same topic`;
  if (status === 'paused') return { activity: 'waiting', waitingFor, next: `kickoff resume ${leader}` };
  if (status === 'active' && !reuses) {
    const job = view.job({ run: leader, try: attempt });
    if (job.state === 'idle' && job.held) return { activity: 'paused', waitingFor, problems: [job.held] };
    return { activity: run.state.unasked ? 'waiting' : 'running', waitingFor };
  }
  if (run.state.unasked) return drop(run, 'the review of the same topic was stopped', 'sequence');
  return runChange(id, { ...run.state, reuses: undefined }, { summary: 'hold its own review', trigger: 'sequence' });
}

/** Before an unasked review costs anything: the notice runs out, and its reasons must still hold. */
function holdBack(run: Review, startsAt: number, file: File | undefined, view: ReviewView): RunOutcome | undefined {
  const options = reviewOptions(view.settings, view.variable);
  const next = `kickoff cancel ${run.id}`;
  if (isProblem(options)) return { activity: 'waiting', waitingFor: 'a variable to be corrected', next };
  if (!options.enabled) return drop(run, 'unasked reviews are off', 'configuration');
  if (view.now.getTime() < startsAt) {
    const waitingFor = `${new Date(startsAt).toISOString().slice(11, 19)} UTC, unless it is cancelled`;
    return { activity: 'waiting', waitingFor, next, wakeAt: startsAt };
  }
  if (!file || run.state.unasked?.versions.includes(file.id)) return undefined;
  const wakeAt = settlesAt(file, view.now, options.quietSeconds * 1000);
  if (wakeAt) return { activity: 'waiting', waitingFor: `an edit of ${file.path} to end`, next, wakeAt };
  return checkTrigger(file.text).trigger ? undefined : drop(run, 'the choice is no longer open', 'edit');
}

export async function advance(found: Review, view: ReviewView): Promise<RunOutcome> {
  // On another host the document may be missing; the state has its passages.
  const subject = found.state.file === undefined ? undefined : await readSubject(found.state.file, view);
  const file = isProblem(subject) ? undefined : subject;
  // A project may be started after its first document was written.
  const project = found.state.project ?? (file && (await projectOf(file, view)));
  const run: Review = { ...found, state: { ...found.state, project } };
  const { id, state } = run;
  if (state.reuses) return follow(run, state.reuses, view);
  const job: Omit<Job, 'input'> = { kind: 'job', run: id, try: state.try, subject: id, label: 'review' };
  const status = view.job<ReviewInput, Receipt>(job);
  if (status.state === 'done') return record(run, status.output, status.spend, view);
  if (status.state === 'failed') return fail(run, status.problem, { spend: status.spend });

  const isNew = status.state === 'idle' && !status.started && state.try === 1;
  const held = isNew && state.unasked && holdBack(run, Date.parse(state.unasked.starts_at), file, view);
  if (held) return held;
  const work = state.project && (await projectFacts(state.project, view)).topic;
  return awaitJob({ ...job, input: { id, state, work, document: file?.text } satisfies ReviewInput }, status);
}
