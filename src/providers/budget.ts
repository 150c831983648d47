import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { type Problem, problem } from '../core/problem.js';
import type { Spend, Usage } from '../core/speaker.js';
import { DAY_MS } from '../core/time.js';
import { type Entry, Ledger } from './ledger.js';
import type { ProviderSettings } from './schema.js';

/** What other hosts have spent today, and their calls for one run. */
export type Elsewhere = (run?: string) => { calls: number; usd: number; runCalls: number };

export interface Reservation {
  /** Where no cost is reported the estimate stands, unless the provider refused: a broken-off call may be billed. */
  settle(usage: Usage, refused: boolean): void;
}

export interface Claim {
  readonly provider: string;
  /** In dollars, where a price is known. Otherwise the provider's dearest call of the day stands in. */
  readonly estimate: number | undefined;
  readonly limits: ProviderSettings['budget'];
  readonly run: Ledger;
  readonly runId: string;
}

export const ALONE = { calls: 0, usd: 0, runCalls: 0 };

/** When the day's budget is next renewed, in milliseconds. */
export function budgetRenewsAt(now = Date.now()): number {
  return (Math.floor(now / DAY_MS) + 1) * DAY_MS;
}

function spent(code: 'budget_run' | 'budget_day', key: string, message: string): Problem {
  const raise = `Raise budget.${key} and run "kickoff trust"`;
  return problem(code, null, message, code === 'budget_day' ? `${raise}, or wait until 00:00 UTC.` : `${raise}.`);
}

export class Budget {
  private day: Ledger | undefined;

  constructor(
    private readonly folder: string,
    private readonly elsewhere: Elsewhere = () => ALONE,
  ) {}

  today(): Ledger {
    const path = join(this.folder, `${new Date().toISOString().slice(0, 10)}.jsonl`);
    if (this.day?.path !== path) this.day = new Ledger(path);
    return this.day;
  }

  spending(): Spend {
    const here = this.today().spend();
    const { calls, usd } = this.elsewhere();
    return { ...here, calls: here.calls + calls, usd: usd > 0 ? (here.usd ?? 0) + usd : here.usd };
  }

  /** Why a call does not fit after those that were reserved before it. */
  private refusal({ limits, run, runId, estimate }: Claim, day: Ledger, entry: Entry): Problem | undefined {
    const before = (ledger: Ledger): Entry[] => {
      const entries = ledger.entries();
      const own = entries.findIndex(({ id }) => id === entry.id);
      return own < 0 ? entries : entries.slice(0, own);
    };
    const others = this.elsewhere(runId);
    if (before(run).length + others.runCalls >= limits.callsPerRun) {
      return spent('budget_run', 'callsPerRun', `This run's budget of ${limits.callsPerRun} model calls is spent.`);
    }
    const today = before(day);
    if (today.length + others.calls >= limits.callsPerDay) {
      return spent('budget_day', 'callsPerDay', `Today's budget of ${limits.callsPerDay} model calls is spent.`);
    }
    const usd = today.reduce((total, call) => total + call.usd, others.usd);
    if (estimate === 0 || (usd < limits.usdPerDay && usd + entry.usd <= limits.usdPerDay)) return undefined;
    const message = `Today's budget of $${limits.usdPerDay} does not cover another call: $${usd.toFixed(2)} is spent or reserved.`;
    return spent('budget_day', 'usdPerDay', message);
  }

  /** Books a call before it is made, or says why there is no room for it. */
  reserve(claim: Claim): Reservation | Problem {
    const { provider, estimate, run } = claim;
    const day = this.today();
    const dearest = (most: number, call: Entry): number =>
      call.provider === provider ? Math.max(most, call.usd) : most;
    const entry = { id: randomUUID(), provider, usd: estimate ?? day.entries().reduce(dearest, 0) };
    const book = (change: Partial<Entry>): void => {
      for (const ledger of [day, run]) ledger.append({ ...entry, ...change });
    };
    const early = this.refusal(claim, day, entry);
    if (early) return early;
    book({});
    // Another process may have booked between the look and the line.
    const late = this.refusal(claim, day, entry);
    if (late) book({ withdrawn: true });
    return late ?? { settle: (usage, refused) => book({ usage, usd: usage.usd ?? (refused ? 0 : entry.usd) }) };
  }
}
