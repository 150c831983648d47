import { join } from 'node:path';
import { isProblem, type Problem, problem } from '../../core/problem.js';
import { backlogOf, OUR_ENTRY, REPLAY_ENTRY, replay } from '../../repo/backlog.js';
import type { Committer } from '../../repo/commit.js';
import { recordAt, writeAtomically } from '../../repo/files.js';
import { tryGit } from '../../repo/git.js';
import { reach } from '../../repo/points.js';
import type { PushResult, Remote, Updates } from '../../repo/remote.js';
import type { Repository } from '../../repo/repository.js';
import { type Difference, differences } from '../../repo/tree.js';
import { merged } from './merge.js';

interface Memory {
  /** Which remote and branch the rest is about. */
  readonly about: string;
  /** The last commit that was on both the remote's branch and ours. */
  readonly shared?: string;
  /** A commit that was sent and is not on our branch yet, with the uncommitted files that it took in. */
  readonly sent?: { readonly commit: string; readonly consumed: Readonly<Record<string, string>> };
}

/** How the two sides have changed since they parted, by path. */
export interface Divergence {
  readonly ours: ReadonlyMap<string, Difference>;
  readonly theirs: ReadonlyMap<string, Difference>;
}

type Push = (branch: NonNullable<Updates['branch']>) => Promise<PushResult>;

const MOST_RACES = 20;
const NONE: Divergence = { ours: new Map(), theirs: new Map() };

/** Keeps the branch in step with the remote's, as far as that can be done without forcing or publishing a user's work. */
export class Sync {
  /** Why the branch is not the remote's, and so why a commit cannot be published. */
  problem: Problem | undefined;
  divergence = NONE;
  private memory: Memory;
  private readonly file: string;
  /** The tip at which the remote was last compared. At another one, the user has committed or pulled since. */
  private seen: string | null | undefined;
  private conclusion = '';
  private refusal: { readonly problem: Problem; readonly until: number } | undefined;
  private refusals = 0;
  /** Pushes in a row that lost though the remote had not moved. */
  private losses = 0;

  constructor(
    private readonly repository: Repository,
    private readonly committer: Committer,
    private readonly remote: Remote,
    readonly branch: string,
    /** Called before commits that were made apart from the remote are pushed. */
    private readonly beforeBacklog: () => Promise<void>,
  ) {
    remote.branch = branch;
    this.file = join(repository.localDir, 'remote.json');
    const about = `${remote.name}/${branch}`;
    const stored = recordAt<Memory>(this.file);
    this.memory = stored?.about === about ? stored : { about };
  }

  /** Files that a commit in doubt has taken in. Nothing may take them in again until it is known where that is. */
  get inDoubt(): Readonly<Record<string, string>> {
    return this.memory.sent?.consumed ?? {};
  }

  private remember(change: Partial<Memory>): void {
    const memory = { ...this.memory, ...change };
    if (JSON.stringify(memory) !== JSON.stringify(this.memory))
      writeAtomically(this.file, JSON.stringify({ version: 1, ...memory }));
    this.memory = memory;
  }

  /** Has the next pass compare again, though neither side has moved. */
  retry(): void {
    if (this.problem) this.conclusion = '';
  }

  private async send(push: Push, from: string | null, to: string): Promise<PushResult> {
    reach('push:prepared');
    const result = await push({ from, to });
    if (result === 'pushed') reach('push:done');
    if (result === 'pushed') this.refusals = 0;
    else if (isProblem(result) && result !== this.remote.unreachable) this.refuse(result);
    return result;
  }

  private refuse(cause: Problem): void {
    this.refusal = { problem: cause, until: Date.now() + Math.min(300_000, 1000 * 2 ** this.refusals++) };
  }

  /** Pushes a commit before the branch moves to it. If it loses the race, there is nothing to undo. */
  async publish(push: Push, parent: string | null, sent: NonNullable<Memory['sent']>): Promise<PushResult> {
    this.remember({ sent });
    const result = await this.send(push, parent, sent.commit);
    this.losses = result === 'lost' && this.remote.tips?.branch === parent ? this.losses + 1 : 0;
    if (this.losses > MOST_RACES) this.refuse(this.remote.refusal('the branch stays locked'));
    this.conclusion = '';
    return result;
  }

  /** Takes note of our own commit, which needs no fetch to be understood. */
  committed(tip: string | null): void {
    this.seen = tip;
    this.remember({ sent: undefined, shared: tip && tip === this.remote.tips?.branch ? tip : this.memory.shared });
  }

  /** Follows, replays or pushes as needed. Gives the branch's tip afterwards, or `stale` to be asked again. */
  async reconcile(start: string | null): Promise<string | null | 'stale'> {
    const { remote } = this;
    if (start !== this.seen && !remote.unreachable) await remote.fetch();
    let tip = start;
    for (let race = 0; ; race++) {
      this.seen = tip;
      if (this.refusal && this.refusal.until < Date.now()) this.refusal = undefined;
      const obstacle = remote.unreachable ?? this.refusal?.problem;
      const situation = `${tip} ${remote.tips?.branch} ${obstacle?.code}`;
      if (situation === this.conclusion) return tip;
      this.conclusion = '';
      const theirs = remote.tips ? remote.tips.branch : await this.lastKnown();
      const step = await this.step(tip, theirs, obstacle);
      if (step === 'stale' || race > MOST_RACES) return 'stale';
      if (step !== undefined && !isProblem(step)) tip = step.tip;
      else {
        this.problem = step ?? obstacle;
        this.divergence = this.problem ? await this.diverge(tip, theirs) : NONE;
        this.conclusion = situation;
        return tip;
      }
    }
  }

  private async lastKnown(): Promise<string | null> {
    const { repository, memory } = this;
    const shared = memory.shared && (await repository.resolve(`${memory.shared}^{commit}`));
    return shared || repository.resolve(`refs/remotes/${memory.about}`);
  }

  private async diverge(tip: string | null, theirs: string | null): Promise<Divergence> {
    const base = await this.repository.mergeBase(tip, theirs);
    const since = async (side: string | null): Promise<Map<string, Difference>> =>
      new Map(
        side && side !== base ? (await differences(this.repository, base, side)).map((one) => [one.path, one]) : [],
      );
    return { ours: await since(tip), theirs: await since(theirs) };
  }

  /** Why history that both sides had is no longer on both. Putting it back would undo what a person did. */
  private async rewrite(tip: string | null, theirs: string | null): Promise<Problem | undefined> {
    const { repository } = this;
    const { shared, about } = this.memory;
    if (!shared) return undefined;
    const [here, there] = await Promise.all([repository.contains(tip, shared), repository.contains(theirs, shared)]);
    if (here === there) return undefined;
    return here
      ? problem(
          'remote_rewritten',
          null,
          `${about} was rewritten, and no longer has commits that this clone got from it.`,
          `If that was meant, save your own work and run "git fetch" and "git reset --keep ${about}"; if not, push.`,
        )
      : problem(
          'branch_rewritten',
          null,
          `The branch no longer has commits that are on ${about}.`,
          'Run "git pull" to get them back, or push the branch as you mean it.',
        );
  }

  /** One move toward the remote. Nothing if the two are the same; a problem if no move is safe. */
  private async step(
    tip: string | null,
    theirs: string | null,
    obstacle: Problem | undefined,
  ): Promise<{ tip: string } | 'stale' | Problem | undefined> {
    const { repository, remote, branch } = this;
    const { sent, about } = this.memory;
    if (remote.unreachable) return remote.unreachable;
    const arrived = sent && tip !== theirs && (await repository.contains(theirs, sent.commit)) ? sent : undefined;
    if (!arrived) this.remember({ sent: undefined });
    if (tip === theirs) return void this.remember({ shared: tip ?? undefined });
    const base = await repository.mergeBase(tip, theirs);
    const rewritten = base && base === this.memory.shared ? undefined : await this.rewrite(tip, theirs);
    if (rewritten) return rewritten;
    const move = async (to: string, reason: string): Promise<{ tip: string } | 'stale' | Problem> => {
      const refusal = await this.committer.follow({ branch, from: tip, to, reason, consumed: arrived?.consumed });
      if (refusal) return refusal;
      this.remember({ shared: theirs as string, sent: undefined });
      await tryGit(repository.root, ['update-ref', '-m', reason, `refs/remotes/${about}`, theirs as string]);
      return { tip: to };
    };
    if (base === tip) return move(theirs as string, `${OUR_ENTRY}follow ${about}`);

    const { commits, isOurs } = await backlogOf(repository, branch, tip as string, theirs);
    if (base === theirs && !isOurs) {
      const message = `The branch has commits of yours that are not on ${about}, and kickoffd never pushes those.`;
      return problem('unpushed_commits', null, message, `Run "git push ${remote.name} ${branch}".`);
    }
    if (base === theirs) {
      if (obstacle) return obstacle;
      await this.beforeBacklog();
      await this.send((update) => remote.push({ branch: update }), theirs, tip as string);
      return { tip: tip as string };
    }
    const { ours, theirs: others } = await this.diverge(tip, theirs);
    const merge = (change: Difference): Promise<Buffer | undefined> =>
      merged(repository, change, others.get(change.path));
    let clash: Difference | undefined;
    for (const change of ours.values())
      if (others.has(change.path) && others.get(change.path)?.id !== change.id && !(await merge(change)))
        clash ??= change;
    if (base && isOurs && !clash) {
      const replayed = await replay(repository, commits, theirs as string, merge);
      return isProblem(replayed) ? replayed : move(replayed, REPLAY_ENTRY);
    }
    const cause = clash ? 'both changed this file' : 'each has commits that the other lacks, some of them yours';
    const remedy = `Run "git pull --rebase ${remote.name} ${branch}", settle any conflict, and push.`;
    return problem('diverged', clash?.path ?? null, `The branch and ${about} have diverged: ${cause}.`, remedy);
  }
}
