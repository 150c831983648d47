import { once } from 'node:events';

/** Work that outlives the call that started it, in a process that serves calls. */
export class Errands {
  private readonly pending = new Set<Promise<unknown>>();
  private readonly leaving = new AbortController();

  /** `signal` says that the process must end now. */
  constructor(readonly signal: AbortSignal) {}

  /** Aborted once nobody is left to call: no further model call should begin. */
  get closing(): AbortSignal {
    return this.leaving.signal;
  }

  /** Gives the work's result, or nothing if patience runs out first. The work goes on either way. */
  async attend<Result>(work: Promise<Result>, patience: AbortSignal): Promise<Result | undefined> {
    const settled = work.catch(() => undefined).finally(() => this.pending.delete(settled));
    this.pending.add(settled);
    return Promise.race([work, patience.aborted ? undefined : once(patience, 'abort').then(() => undefined)]);
  }

  /** Waits until the calls in flight are journaled. */
  async close(): Promise<void> {
    this.leaving.abort();
    while (this.pending.size > 0) await Promise.all(this.pending);
  }
}
