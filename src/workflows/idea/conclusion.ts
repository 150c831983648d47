import type { Edit } from '../../core/action.js';
import { eventPath } from '../../core/events.js';
import { runPaths } from '../../core/paths.js';
import { blockRun, type RunOutcome, runChange } from '../../core/run.js';
import type { Spend } from '../../core/speaker.js';
import type { Receipt } from '../../debate/receipt.js';
import { recordEdits } from '../../debate/record.js';
import type { Brainstormed } from './brainstorming.js';
import { renderBrainstorm } from './document.js';
import { afterError, unavailable } from './fallback.js';
import { targetOf } from './modules.js';
import { checkReceipt, stillWorking } from './receipt-check.js';
import { homeOf } from './redaction.js';
import type { IdeaView } from './settings.js';
import { nextId, shelfOf } from './shelf.js';
import type { Fallback, Framed } from './state.js';

interface Debated extends Brainstormed {
  readonly id: string;
  readonly state: Framed;
  /** Set when this debate was the fallback. */
  readonly fallback: Fallback | undefined;
  readonly spend: Spend;
}

/** A fallback never passes for the debate that was asked for. */
function asFallback(
  receipt: Receipt,
  { strategy }: Framed,
  { cause, consent }: Fallback,
): Receipt & { fallback: object } {
  const gate_status = receipt.gate_status === 'blocked' ? 'blocked' : 'degraded';
  return {
    ...receipt,
    requested_strategy: strategy,
    gate_status,
    degraded_reasons: [...receipt.degraded_reasons, 'fallback'],
    transitions: receipt.transitions.map((transition) => ({ ...transition, gate_status })),
    fallback: { cause, consent },
  };
}

/** The record of a debate. That of the failed one, with its dissent, moves aside for a fallback's. */
async function recordOf({ id, state, receipt, fallback }: Debated, view: IdeaView): Promise<Edit[]> {
  if (!fallback) return recordEdits(id, receipt, view.templates);
  const edits = recordEdits(id, asFallback(receipt, state, fallback), view.templates);
  for (const pathOf of [runPaths.receipt, runPaths.transcript]) {
    const text = await view.committedText(pathOf(id));
    if (text !== undefined) edits.push({ op: 'write', path: pathOf(`${id}/failed`), text });
  }
  return edits;
}

/** The number is taken here, in the change that publishes the file, so that a host that lost a race takes another. */
async function publish(debated: Debated, record: readonly Edit[], view: IdeaView): Promise<RunOutcome> {
  const { id, state, receipt, fallback, spend } = debated;
  const brainstorm = await nextId(view);
  const { module, modules } = targetOf(state.topic, state.framing.folders, view);
  const output = `${shelfOf(module)}/${brainstorm}.md`;
  const text = renderBrainstorm(
    { brainstorm, run: id, state, receipt, fallback, modules, now: view.now, home: homeOf(view) },
    view.templates,
  );
  const accepted: Edit[] = state.auto ? [{ op: 'write', path: eventPath(brainstorm, 'done'), text: '' }] : [];
  const saved: Framed = { ...state, status: 'done', output, brainstorm };
  return runChange(id, saved, {
    summary: `save ${brainstorm}`,
    trigger: 'job',
    actor: receipt.usable_providers.join(', '),
    spend,
    edits: [...record, { op: 'write', path: output, text }, ...accepted],
    notices: [{ event: 'phase_finished', title: `${brainstorm} is saved`, text: `${state.framing.title} (${output})` }],
  });
}

/** Decides on a debate that has ended. No BS file is written unless its receipt passes. */
export async function conclude(debated: Debated, view: IdeaView): Promise<RunOutcome> {
  const { id, state, receipt, expected, fallback, spend } = debated;
  const edits = await recordOf(debated, view);
  const fault = receipt.problem ?? checkReceipt(receipt, expected);
  if (!fault) return publish(debated, edits, view);
  return fallback
    ? blockRun({ id, state }, unavailable(fault, 'That was the fallback.'), { edits, spend })
    : afterError({ id, state }, fault, stillWorking(receipt), { edits, spend });
}
