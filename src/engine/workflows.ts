import type { Config } from '../config/schema.js';
import type { Workflow } from '../core/workflow.js';
import { ideaWorkflow } from '../workflows/idea/workflow.js';
import { kickoffWorkflow } from '../workflows/kickoff/workflow.js';
import { reviewWorkflow } from '../workflows/review/workflow.js';
import { debateWorkflow } from '../workflows/runs/workflow.js';
import { scheduleWorkflow } from '../workflows/schedule/workflow.js';
import { pauseWorkflow } from './pause.js';

export const WORKFLOWS: readonly Workflow<Config>[] = [
  pauseWorkflow,
  kickoffWorkflow,
  debateWorkflow,
  ideaWorkflow,
  reviewWorkflow,
  scheduleWorkflow,
];

/** A key is `<workflow>:<the workflow's own key>`; with nothing after the colon it stands for the list of its keys. */
export function workflowOf(key: string): { workflow: Workflow<Config>; own: string } {
  const colon = key.indexOf(':');
  const workflow = WORKFLOWS.find(({ name }) => name === key.slice(0, colon)) as Workflow<Config>;
  return { workflow, own: key.slice(colon + 1) };
}
