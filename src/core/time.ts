export const DAY_MS = 86_400_000;

/** How long what was paid for stays in git's folder: model turns, jobs' outcomes and deliberations. */
export const KEEP_MS = 30 * DAY_MS;
