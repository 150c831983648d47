import { fold } from '../../core/names.js';
import { PROJECTS, projectPaths } from '../../core/paths.js';
import { isProblem } from '../../core/problem.js';
import type { Gate } from '../../core/report.js';
import { sameDocuments } from './approval.js';
import type { PlanSummary } from './documents.js';
import { checkOutput, readMeetingRecord, readOutput } from './outputs.js';
import { type KickoffView, projectOf } from './project.js';
import { readRecord } from './record.js';

/** The substance of a gate. */
export interface Briefing {
  readonly documents: readonly { readonly path: string; readonly id: string; readonly text: string }[];
  /** Null at the review of the research. */
  readonly plan: PlanSummary | null;
  readonly openItems: readonly string[];
  readonly advice: string | null;
}

/** Nothing if the documents are no longer those of the gate, or do not pass. */
export async function readBriefing(project: string, gate: Gate, view: KickoffView): Promise<Briefing | undefined> {
  const name =
    view
      .list(PROJECTS)
      .find((entry) => fold(entry) === `${fold(project)}/`)
      ?.slice(0, -1) ?? project;
  const state = (await readRecord(name, view))?.accepted;
  if (!state) return undefined;
  const facts = projectOf(name, state, [], view);
  const phase = gate.phase === 0 ? 0 : 2;
  const output = await readOutput(facts, phase, view);
  const { problems, plan = null } = await checkOutput(facts, phase, output, view);
  const documents = output.files.map(({ path, id, text }) => ({ path, id, text }));
  if (
    problems.length > 0 ||
    !sameDocuments(gate.documents, Object.fromEntries(documents.map(({ path, id }) => [path, id])))
  )
    return undefined;
  const meeting = plan ? await readMeetingRecord(facts, view) : undefined;
  const advice = await view.read(projectPaths.advice(name));
  const openItems = [...new Set([...(plan?.openItems ?? []), ...(meeting?.openItems ?? [])])];
  return { documents, plan, openItems, advice: advice && !isProblem(advice) ? advice.text : null };
}
