import type { Problem } from '../../core/problem.js';
import type { Workspace } from '../../engine/workspace.js';

export interface Finding {
  /** What was checked, such as `git` or `provider claude`. */
  readonly check: string;
  /** A warning passes by itself or needs no action; only a failure makes the exit status 1. */
  readonly status: 'ok' | 'warning' | 'failed';
  readonly message: string;
  readonly code?: string;
  readonly path?: string | null;
  readonly remedy?: string;
}

export interface Examination {
  /** Whether a check may make a real call. */
  readonly probe: boolean;
  readonly signal: AbortSignal;
}

export type Check = (workspace: Workspace, examination: Examination) => Promise<Finding[]>;

export function passed(check: string, message: string): Finding {
  return { check, status: 'ok', message };
}

export function failed(check: string, { message, code, path, remedy }: Problem): Finding {
  return { check, status: 'failed', message, code, path, remedy };
}

export function warned(check: string, problem: Problem): Finding {
  return { ...failed(check, problem), status: 'warning' };
}
