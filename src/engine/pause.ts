import type { Change, Edit } from '../core/action.js';
import { oneLine } from '../core/escape.js';
import { LIMITS } from '../core/limits.js';
import { PAUSE_FILE } from '../core/paths.js';
import { isProblem } from '../core/problem.js';
import type { Workflow } from '../core/workflow.js';
import { decode } from '../repo/text.js';
import type { Worktree } from '../repo/worktree.js';

/** The subject of changes that concern the whole daemon. No project can have this name. */
export const EVERYTHING = '*';

/** Why everything is paused, or null. The file counts as soon as it is there, committed or not. */
export function pauseReason(worktree: Worktree): string | null {
  const bytes = worktree.read(PAUSE_FILE, LIMITS.controlBytes);
  if (!bytes || (isProblem(bytes) && bytes.path !== PAUSE_FILE)) return null;
  const text = isProblem(bytes) ? bytes : decode(bytes, PAUSE_FILE);
  return (isProblem(text) ? '' : oneLine(text, 200)) || 'paused by a person';
}

export function isAllowedInPause({ trigger }: Change): boolean {
  return ['pause', 'resume', 'cancel'].includes(trigger);
}

/** Commits the pause file and its removal, so that every clone pauses. */
export const pauseWorkflow: Workflow<unknown> = {
  name: 'daemon',
  keys: () => ['pause'],
  async step(_key, view) {
    const file = await view.read(PAUSE_FILE, LIMITS.controlBytes);
    if (isProblem(file)) return { problems: [file] };
    if (file ? file.committed : !(await view.committedId(PAUSE_FILE))) return {};
    const trigger = file ? 'pause' : 'resume';
    const edits: Edit[] = [{ op: file ? 'keep' : 'remove', path: PAUSE_FILE }];
    return { action: { kind: 'change', subject: EVERYTHING, summary: `${trigger} everything`, trigger, edits } };
  },
};
