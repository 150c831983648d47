import { setTimeout as sleep } from 'node:timers/promises';
import { type Problem, problem } from '../../core/problem.js';
import { Interrupted } from '../../core/speaker.js';
import { together } from '../../debate/turns.js';
import { Worktree } from '../../repo/worktree.js';
import { Feed, followActivity, type Listener } from '../activity.js';
import { pauseReason } from '../pause.js';
import type { Workspace } from '../workspace.js';
import { fileReview } from './filing.js';
import type { SessionRecord } from './record.js';
import { type OpenTurn, replay, type Sitting, speakerIn } from './replay.js';
import { skip } from './respond.js';
import { inSitting, peek } from './sitting.js';

export interface AdvanceOptions {
  /** Ends the calls in flight. */
  readonly signal: AbortSignal;
  /** Once aborted, no further call begins. */
  readonly closing: AbortSignal;
  readonly onActivity: Listener;
  /** Goes on without those who answer by hand. */
  readonly skipManual?: boolean;
}

const POLL_MS = 100;

/** Puts one turn to its model. If the turn is skipped meanwhile, the call is ended. */
async function ask(record: SessionRecord, sitting: Sitting, open: OpenTurn): Promise<void> {
  const skipped = new AbortController();
  const watch = setInterval(() => record.reply(open) && skipped.abort(), POLL_MS);
  try {
    record.keep(open, await speakerIn(sitting, open.speaker).ask({ ...open.turn, signal: skipped.signal }));
  } finally {
    clearInterval(watch);
  }
}

function whyHalted({ repository, setup }: Workspace): Problem | undefined {
  const reason = pauseReason(new Worktree(repository));
  if (reason === null) return setup.invalid;
  return problem('paused', null, `Everything is paused (${reason}).`, 'Ask the user to run "kickoff resume".');
}

/** Takes the turns that can be taken now, side by side. Says whether there were any. */
async function step(
  workspace: Workspace,
  record: SessionRecord,
  sitting: Sitting,
  options: AdvanceOptions,
): Promise<boolean> {
  const { open, receipt } = await replay(record, sitting);
  if (open.length === 0) {
    await fileReview(workspace, record, receipt, sitting.panel.spend(), options);
    return false;
  }
  const isClosing = record.noted('closing') !== undefined;
  const due = open.filter(({ round, manual }) => isClosing || (round !== undefined && (options.skipManual || !manual)));
  const halted = due.length > 0 && whyHalted(workspace);
  if (halted) throw new Interrupted(halted);
  await together(due.map(async (turn) => (turn.manual ? skip(record, turn) : ask(record, sitting, turn))));
  return due.length > 0;
}

async function drive(workspace: Workspace, record: SessionRecord, options: AdvanceOptions): Promise<void> {
  const { signal, closing, onActivity } = options;
  const feed = new Feed(workspace.repository);
  feed.listen(onActivity);
  const supervision = { signal, wanted: () => !closing.aborted, emit: feed.emit.bind(feed) };
  if (record.noted('held')?.problem) record.note('held', {});
  try {
    // Each step has the configuration as it is then, so a lowered budget or a withdrawn provider counts at once.
    do workspace.reload();
    while (await inSitting(workspace, record, (sitting) => step(workspace, record, sitting, options), supervision));
  } catch (error) {
    if (!(error instanceof Interrupted)) throw error;
    if (error.reason) record.note('held', { problem: error.reason });
  }
}

/**
 * Works until the deliberation waits for an answer by hand or for the synthesis to be asked for, or is over and
 * committed. While another call or server has it in hand, follows that one.
 */
export async function advance(workspace: Workspace, record: SessionRecord, options: AdvanceOptions): Promise<void> {
  const news = followActivity(workspace.repository);
  for (; !options.closing.aborted; await sleep(POLL_MS)) {
    for (const activity of news()) if (activity.subject === record.session.id) options.onActivity(activity);
    const lock = record.takeInHand();
    if (lock) return drive(workspace, record, options).finally(lock.release);
  }
}

/**
 * Asks for the synthesis. Models in the middle of a debate finish their round, and the second too, which has the first
 * votes. A debate that has not begun, or waits only for answers by hand, is held in full without those.
 */
export async function askForSynthesis(workspace: Workspace, record: SessionRecord): Promise<void> {
  if (record.noted('closing')) return;
  const { rounds } = record.session;
  const { open, receipt } = await peek(workspace, record);
  const round = open.find(({ manual }) => !manual)?.round;
  const hasBegun = record.isInHand || receipt.claims.length > 0;
  record.note('closing', { after: round && hasBegun ? Math.min(rounds, Math.max(2, round)) : rounds });
}
