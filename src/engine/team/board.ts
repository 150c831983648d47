import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import * as z from 'zod';
import { conform, parseJson } from '../../core/data.js';
import { digest } from '../../core/names.js';
import { isProblem, type Problem } from '../../core/problem.js';
import type { Spend } from '../../core/speaker.js';
import type { Sharing } from '../../providers/panel.js';
import { importCommit } from '../../repo/commit-object.js';
import { recordAt, writeAtomically } from '../../repo/files.js';
import { tryGit } from '../../repo/git.js';
import { BOARD_REF, type PushResult, type Remote, type Updates } from '../../repo/remote.js';
import type { Repository } from '../../repo/repository.js';

const count = z.number().min(0);
const claimSchema = z.looseObject({
  host: z.string(),
  /** The host's name, for people. */
  name: z.string().max(255),
  try: z.int(),
  /** In milliseconds. Once it has passed, another host may take the job. */
  deadline: z.number(),
  /** The calls that each host has made for this run. */
  calls: z.record(z.string(), count),
});

const boardSchema = z.looseObject({
  version: z.literal(1, { error: 'this kickoffd reads version 1; upgrade it' }),
  /** By run. */
  claims: z.record(z.string(), claimSchema),
  /** The day, by UTC, that `spent` is about. */
  day: z.string(),
  /** By host. The calls include those that are reserved and not yet made. */
  spent: z.record(z.string(), z.object({ calls: count, usd: count })),
});

export type Claim = z.output<typeof claimSchema>;
export type BoardState = z.output<typeof boardSchema>;

const FILE = 'board.json';
const EMPTY: BoardState = { version: 1, claims: {}, day: '', spent: {} };
const MOST_RESERVED_CALLS = 12;
const MOST_RACES = 20;

const today = (): string => new Date().toISOString().slice(0, 10);

/**
 * What hosts tell each other: who has which job, and who has spent what today. It is one small file under its own
 * ref, so that claims and their renewals are never commits on the branch. The push is the compare-and-swap.
 */
export class Board implements Sharing {
  /** This clone. A restart keeps it, and with it the journal of its jobs; a copy of the folder does not. */
  readonly host: string;
  readonly name = hostname();
  /** As last seen, by any process of this clone. */
  state = EMPTY;
  private tip: string | null | undefined;
  private readonly cache: string;
  /** Stores the identity. Only a process that talks to the remote does; `status` writes nothing. */
  private readonly keepIdentity: () => void;
  private readonly writes = pLimit(1);
  private readonly bookings = pLimit(1);

  constructor(
    private readonly repository: Repository,
    readonly remote: Remote,
    private readonly callsPerDay: () => number,
  ) {
    const file = join(repository.stateDir, 'host.json');
    const seed = recordAt<{ seed: string }>(file)?.seed ?? randomUUID();
    this.host = digest(`${this.name} ${repository.commonDir} ${seed}`);
    this.keepIdentity = (): void =>
      void (recordAt(file) ?? writeAtomically(file, JSON.stringify({ version: 1, seed })));
    this.cache = join(repository.stateDir, FILE);
    this.recall();
  }

  /** Takes in what another process of this clone has seen, unless this one talks to the remote itself. */
  recall(): void {
    if (this.tip === undefined) this.state = boardSchema.safeParse(recordAt(this.cache)).data ?? EMPTY;
  }

  private adopt(tip: string | null, state: BoardState): void {
    [this.tip, this.state] = [tip, state];
    this.keepIdentity();
    writeAtomically(this.cache, JSON.stringify(state));
  }

  private async read(): Promise<Problem | undefined> {
    const tip = this.remote.tips?.board;
    if (tip === undefined || tip === this.tip) return undefined;
    if (tip === null) return void this.adopt(tip, EMPTY);
    const { stdout } = await tryGit(this.repository.root, ['cat-file', 'blob', `${tip}:${FILE}`]);
    const data = parseJson(stdout.toString(), BOARD_REF);
    const checked = isProblem(data) ? data : conform(data, boardSchema, BOARD_REF, 'invalid_board');
    if (!isProblem(checked)) return void this.adopt(tip, checked.value);
    const remedy = `Upgrade kickoffd, or stop every host and run "git push ${this.remote.name} :${BOARD_REF}".`;
    return { ...checked, code: 'invalid_board', remedy };
  }

  /** Takes in what the last fetch brought. */
  load(): Promise<Problem | undefined> {
    return this.writes(() => this.read());
  }

  /**
   * Changes the board, deciding again whenever another host was quicker. `change` edits a copy.
   * With `branch`, the two refs move together or not at all.
   */
  update(change: (draft: BoardState) => void, branch?: Updates['branch']): Promise<PushResult> {
    const { remote, repository } = this;
    return this.writes(async () => {
      for (let race = 0; race < MOST_RACES; race++) {
        if (!remote.tips && !remote.unreachable) await remote.fetch();
        const obstacle = remote.unreachable ?? (await this.read());
        if (obstacle) return obstacle;
        const isCurrent = this.state.day === today();
        const draft = structuredClone(isCurrent ? this.state : { ...this.state, day: today(), spent: {} });
        const before = JSON.stringify(draft);
        change(draft);
        if (JSON.stringify(draft) === before) return branch ? remote.push({ branch }) : 'pushed';
        const bytes = Buffer.from(JSON.stringify(draft, null, 1));
        const from = this.tip ?? null;
        // Without the nonce, two identical claims would be one commit, and both pushes would succeed.
        const to = await importCommit(repository, {
          parent: from,
          contents: [{ path: FILE, mode: '100644', bytes, id: repository.hash(bytes) }],
          message: `Update the board\n\nHost: ${this.host}\nNonce: ${randomUUID()}\n`,
        });
        const result = await remote.push({ branch, board: { from, to } });
        if (result === 'pushed') this.adopt(to, draft);
        if (result !== 'lost' || (branch && remote.tips?.branch !== branch.from)) return result;
        await sleep(Math.random() * 10 * race);
      }
      return remote.refusal(`${BOARD_REF} stayed locked or kept changing`);
    });
  }

  /** Another host's claim on a run, live or lapsed. */
  rival(run: string, state = this.state): Claim | undefined {
    const claim = Object.hasOwn(state.claims, run) ? state.claims[run] : undefined;
    return claim?.host === this.host ? undefined : claim;
  }

  elsewhere(run = '', state = this.state): ReturnType<Sharing['elsewhere']> {
    const others = <T>(byHost: Record<string, T> = {}): T[] =>
      Object.entries(byHost).flatMap(([host, value]) => (host === this.host ? [] : [value]));
    const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
    const spent = others(state.day === today() ? state.spent : {});
    return {
      calls: sum(spent.map(({ calls }) => calls)),
      usd: sum(spent.map(({ usd }) => usd)),
      runCalls: sum(others(state.claims[run]?.calls)),
    };
  }

  /** Writes this host's spending into a draft: with `reserve`, a few calls ahead, leaving most of the rest to others. */
  book(draft: BoardState, { calls, usd }: Spend, reserve: boolean): void {
    const left = Math.max(0, this.callsPerDay() - calls - this.elsewhere('', draft).calls);
    const total = calls + (reserve ? Math.min(MOST_RESERVED_CALLS, Math.ceil(left / 4)) : 0);
    if (total > 0 || draft.spent[this.host]) draft.spent[this.host] = { calls: total, usd: usd ?? 0 };
  }

  admit<T>(own: () => Spend, call: () => T): Promise<T> {
    return this.bookings(async () => {
      const reserved = this.state.day === today() ? (this.state.spent[this.host]?.calls ?? 0) : 0;
      if (own().calls >= reserved) await this.update((draft) => this.book(draft, own(), true));
      return call();
    });
  }
}
