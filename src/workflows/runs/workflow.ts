import * as z from 'zod';
import type { Job } from '../../core/action.js';
import { runPaths } from '../../core/paths.js';
import { isProblem } from '../../core/problem.js';
import {
  awaitJob,
  blockRun,
  type Run,
  type RunOutcome,
  runChange,
  runIds,
  runSchema,
  stepRun,
} from '../../core/run.js';
import type { CommonSettings } from '../../core/settings.js';
import type { View } from '../../core/view.js';
import type { Workflow } from '../../core/workflow.js';
import type { Receipt } from '../../debate/receipt.js';

const debateSchema = runSchema.extend({
  language: z.enum(['en', 'ko']).default('en'),
  strategy: z.string().optional(),
  providers: z.array(z.string()).optional(),
  rounds: z.int().optional(),
  judge: z.string().optional(),
  /** Whether the speakers are shown the tracked files that bear on the question. */
  context: z.boolean().optional(),
  timeout: z.number().positive().optional(),
});

export type DebateState = z.output<typeof debateSchema>;
export interface DebateInput {
  readonly id: string;
  readonly state: DebateState;
}

export function debateJob(id: string, state: DebateState): Job<DebateInput> {
  return { kind: 'job', run: id, try: state.try, subject: id, label: 'debate', input: { id, state } };
}

async function advance({ id, state }: Run<DebateState>, view: View<CommonSettings>): Promise<RunOutcome> {
  const job = debateJob(id, state);
  const status = view.job<DebateInput, Receipt>(job);
  if (status.state === 'failed') return blockRun({ id, state }, status.problem, { spend: status.spend });
  if (status.state !== 'done') return awaitJob(job, status);
  const { recordEdits } = await import('../../debate/record.js');
  const { output: receipt, spend } = status;
  const edits = recordEdits(id, receipt, view.templates);
  const output = runPaths.transcript(id);
  if (receipt.problem) return blockRun({ id, state: { ...state, output } }, receipt.problem, { edits, spend });
  const change = {
    summary: 'record the debate',
    trigger: 'job',
    actor: receipt.usable_providers.join(', '),
    spend,
    edits,
  };
  return runChange(id, { ...state, status: 'done', output }, change);
}

/** The runs of `kickoff debate`: the engine alone, with nothing made of its result. */
export const debateWorkflow: Workflow<CommonSettings, DebateInput> = {
  name: 'debate',
  keys: (view) => runIds('debate', view),
  names: (id) => [id],
  step: (id, view) => stepRun(id, debateSchema, view, (run) => advance(run, view)),
  async perform({ id, state }, { speakers, templates, seed, settings, remember, gather }) {
    const [{ runDebate }, { checkOptions, seatsOf }] = await Promise.all([
      import('../../debate/debate.js'),
      import('../../debate/setup.js'),
    ]);
    const options = checkOptions(
      state,
      speakers.map(({ name }) => name),
    );
    if (isProblem(options)) return options;
    const seats = seatsOf(speakers, options.providers);
    const room = Math.min(60_000, ...seats.map(({ speaker }) => speaker.promptBytes / 3));
    const evidence = state.context ? await remember('context', () => gather(state.topic, room)) : undefined;
    return runDebate({
      run: id,
      question: state.topic,
      context: evidence?.excerpts.map(({ path, text }) => ({ label: path, text })),
      strategy: options.strategy,
      seats,
      speakers,
      judge: options.strategy === 'debate' ? (options.judge ?? settings.debate.judge) : undefined,
      policy: { rounds: options.rounds },
      language: state.language,
      templates,
      seed,
      timeoutSeconds: state.timeout ?? settings.debate.timeout,
    });
  },
};
