import type { Config } from '../../config/schema.js';
import type { Failure, Reply, Speaker, Turn } from '../../core/speaker.js';
import type { Tools } from '../../core/workflow.js';
import { runDebate } from '../../debate/debate.js';
import type { Receipt } from '../../debate/receipt.js';
import type { Debate } from '../../debate/setup.js';
import { isManual } from '../../providers/attendance.js';
import type { Panel } from '../../providers/panel.js';
import { setback } from '../../providers/setbacks.js';
import { reviewDebate } from '../../workflows/review/policy.js';
import type { SessionRecord, TurnKey } from './record.js';

/** A turn that has no reply yet. */
export interface OpenTurn extends TurnKey {
  readonly turn: Turn;
  readonly manual: boolean;
  /** Nothing for the synthesis. */
  readonly round: number | undefined;
}

export interface Replay {
  readonly debate: Debate;
  /** Final once no turn is open. Until then, the open turns show in it as cancelled. */
  readonly receipt: Receipt;
  /** The turns that come next: those of one round, or the synthesis. */
  readonly open: readonly OpenTurn[];
}

/** The speakers of a deliberation, and what its prompts are made with. */
export interface Sitting {
  readonly tools: Tools<Config>;
  readonly panel: Panel;
}

export function failedReply(failure: Failure): Reply {
  return { ok: false, failure, ms: 0 };
}

const UNANSWERED = failedReply(setback('strategy_cancelled', 'turn_open', 'It is not answered yet.', 'Wait.').failure);

/** A provider that has left the configuration keeps what it has said, and fails from then on. */
export function speakerIn({ panel }: Sitting, name: string): Speaker {
  const remedy = 'List it under "providers" again, and run "kickoff trust".';
  const gone = setback('binary_or_transport', 'provider_missing', `${name} is no longer configured.`, remedy);
  const standIn = { name, kind: 'missing', family: name, hasTools: false, promptBytes: 2 ** 20 };
  return panel.speakers.find((one) => one.name === name) ?? { ...standIn, ask: async () => failedReply(gone.failure) };
}

/** Nobody is there to write the synthesis by hand, so beside a manual seat a model that has not failed is named. */
function judgeOf({ session }: SessionRecord, { tools, panel }: Sitting, failed: readonly string[]): string | undefined {
  const { judge } = tools.settings.debate;
  const models = panel.speakers.filter((speaker) => !isManual(speaker)).map(({ name }) => name);
  const wanted = session.manual.length > 0 ? [judge, ...session.speakers, ...models] : [judge];
  return wanted.find((name) => name && models.includes(name) && !(session.manual.length > 0 && failed.includes(name)));
}

async function replayWith(record: SessionRecord, sitting: Sitting, judge: string | undefined): Promise<Replay> {
  const { session } = record;
  const { templates, seed, settings } = sitting.tools;
  const asked: OpenTurn[] = [];
  const recorded = (speaker: Speaker): Speaker => ({
    ...speaker,
    prepare: undefined,
    async ask(turn) {
      const key = { speaker: speaker.name, role: turn.role, repair: turn.repair };
      // Once a turn is open, what follows it is asked of a debate that did not happen.
      const reply = asked.every(({ role }) => role === turn.role) ? record.reply(key) : UNANSWERED;
      const round = Number(/^debater_r(\d+)$/.exec(turn.role)?.[1]) || undefined;
      if (!reply) asked.push({ ...key, turn, round, manual: session.manual.includes(speaker.name) });
      return reply ?? UNANSWERED;
    },
  });
  const debate = reviewDebate({
    run: session.id,
    question: session.topic,
    context: session.context,
    seats: session.speakers.map((id) => ({ id, speaker: recorded(speakerIn(sitting, id)) })),
    speakers: sitting.panel.speakers.map(recorded),
    judge,
    rounds: record.noted('closing')?.after ?? session.rounds,
    quorum: session.quorum,
    language: session.language,
    templates,
    seed,
    timeoutSeconds: settings.debate.timeout,
  });
  return { debate, receipt: record.noted('result')?.receipt ?? (await runDebate(debate)), open: asked };
}

/** Where a deliberation stands: the debate engine is run over the recorded replies, and calls nobody. */
export async function replay(record: SessionRecord, sitting: Sitting): Promise<Replay> {
  const judge = judgeOf(record, sitting, []);
  const first = await replayWith(record, sitting, judge);
  const standIn = judgeOf(record, sitting, first.receipt.failed_providers);
  return standIn === judge ? first : replayWith(record, sitting, standIn);
}
