import { join } from 'node:path';
import { loadSetup, type Setup } from '../config/load.js';
import { trustFile } from '../config/trust.js';
import { approvalKeyFile } from '../config/user.js';
import { CONFIG_FILE, IDENTITY_FILE } from '../core/paths.js';
import { isProblem, type Problem } from '../core/problem.js';
import { stampOfFiles } from '../repo/files.js';
import { Remote } from '../repo/remote.js';
import { Repository } from '../repo/repository.js';
import { Tree } from '../repo/tree.js';
import { JobRecords } from './job-records.js';
import type { Version } from './snapshot.js';
import { Board } from './team/board.js';

/** A repository with its configuration: what every command and the daemon start from. */
export class Workspace {
  readonly tree: Tree;
  readonly records: JobRecords;
  setup: Setup;
  /**
   * Small committed files as they were last read, since a command reads the whole repository several times.
   * The daemon does without: it reads only what has changed.
   */
  recent: Map<string, { stamp: string; version: Version }> | undefined = new Map();
  private stamp: string;
  private shared: Board | undefined;

  private constructor(readonly repository: Repository) {
    this.tree = new Tree(repository);
    this.records = new JobRecords(join(repository.stateDir, 'jobs'));
    this.stamp = this.stampOfSetup();
    this.setup = loadSetup(repository);
  }

  static async open(folder: string): Promise<Workspace | Problem> {
    const repository = await Repository.open(folder);
    return isProblem(repository) ? repository : new Workspace(repository);
  }

  get setupFiles(): string[] {
    const scripts = this.setup ? Object.keys({ ...this.setup.trusted.scripts, ...this.setup.requested.scripts }) : [];
    const { repository } = this;
    const own = [CONFIG_FILE, IDENTITY_FILE, ...scripts].map((path) => repository.path(path));
    return [...own, trustFile(repository.root), `${approvalKeyFile()}.pub`];
  }

  private stampOfSetup(): string {
    return stampOfFiles(this.setupFiles);
  }

  /** What is shared with other hosts, if there is a `git.remote`. */
  get board(): Board | undefined {
    const { repository } = this;
    const { remote } = this.setup.config.git;
    if (remote === undefined) return undefined;
    if (this.shared?.remote.name !== remote) {
      const way = new Remote(repository, remote, () => this.setup.config.git);
      this.shared = new Board(repository, way, () => this.setup.config.budget.callsPerDay);
    }
    return this.shared;
  }

  get isStale(): boolean {
    return this.stampOfSetup() !== this.stamp;
  }

  /** Reads configuration and trust again if their files have changed, and says whether they had. */
  reload(): boolean {
    const stamp = this.stampOfSetup();
    if (stamp === this.stamp) return false;
    this.stamp = stamp;
    const before = this.setup;
    this.setup = loadSetup(this.repository, before);
    return JSON.stringify(this.setup) !== JSON.stringify(before);
  }
}
