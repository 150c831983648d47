/** An expected failure, as a value. An exception is a bug. */
export interface Problem {
  /** Stable and snake_case: scripts match on it. */
  readonly code: string;
  /** The cause, in a sentence. */
  readonly message: string;
  /** The file at fault, relative to the repository's root; null when there is none. */
  readonly path: string | null;
  /** What a person should do about it. */
  readonly remedy: string;
}

export function problem(code: string, path: string | null, message: string, remedy: string): Problem {
  return { code, message, path, remedy };
}

export function isProblem(value: unknown): value is Problem {
  return typeof value === 'object' && value !== null && 'code' in value && 'remedy' in value && 'message' in value;
}

export function describeProblem({ path, message, remedy }: Problem): string {
  return `${path ? `${path}: ` : ''}${message} ${remedy}`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
