import { distrust } from '../config/load.js';
import type { Config } from '../config/schema.js';
import type { JobState } from '../core/action.js';
import { LIMITS } from '../core/limits.js';
import { fold } from '../core/names.js';
import { isProblem } from '../core/problem.js';
import type { View } from '../core/view.js';
import { unattendedNames } from '../providers/attendance.js';
import { signerOf } from '../repo/signatures.js';
import { openTemplates } from '../repo/templates.js';
import { decode } from '../repo/text.js';
import type { Worktree } from '../repo/worktree.js';
import { type Dependencies, on } from './dependencies.js';
import type { JobId } from './job-records.js';
import type { Snapshot } from './snapshot.js';
import type { Surveyor } from './surveyor.js';
import { workflowOf } from './workflows.js';
import type { Workspace } from './workspace.js';

/** What the views of one pass share. */
export interface Pass {
  readonly workspace: Workspace;
  readonly snapshot: Snapshot;
  readonly dependencies: Dependencies;
  readonly surveyor?: Surveyor;
  readonly now: Date;
  owners(name: string): string[];
  job(job: JobId): JobState;
}

function textOf(bytes: Buffer | undefined, path: string): string | undefined {
  const text = bytes && decode(bytes, path);
  return isProblem(text) ? undefined : text;
}

/** A repository's own version of a template, if it has one. */
export function overrideIn(worktree: Worktree, path: string): string | undefined {
  const bytes = worktree.read(path, LIMITS.controlBytes);
  return isProblem(bytes) ? undefined : textOf(bytes, path);
}

/** A view that records, under a key, everything that is read through it. */
export function viewFor(key: string, pass: Pass): View<Config> {
  const { workspace, snapshot, dependencies } = pass;
  const { setup, tree, repository } = workspace;
  const depend = (path: string): string => {
    const { at, stamp } = snapshot.worktree.look(path);
    dependencies.record(key, at, stamp);
    return path;
  };
  const dependOnEntries = (folder: string): string => {
    if (snapshot.worktree.look(folder).stats) dependencies.watch(folder);
    return depend(folder);
  };
  return {
    now: pass.now,
    settings: setup.config,
    providers: unattendedNames(setup.config.providers),
    trustedIdentity: setup.trusted.identity,
    templates: openTemplates((path) => overrideIn(snapshot.worktree, depend(path))),
    async read(path, limit) {
      const version = await snapshot.version(depend(path), limit);
      return isProblem(version) ? version : version?.file;
    },
    committedId: (path) => snapshot.committedId(depend(path)),
    committedText: async (path) => textOf(await snapshot.committedBytes(depend(path)), path),
    history: async (path, most) =>
      (await tree.versions(depend(path), most)).flatMap((bytes) => textOf(bytes, path) ?? []),
    list: (folder) => snapshot.list(dependOnEntries(folder)),
    find: (folder, name) => snapshot.find(dependOnEntries(folder), name),
    exists: (path) => snapshot.exists(depend(path)),
    survey: async () => pass.surveyor?.surveyFor(key, snapshot),
    variable: (name) => process.env[name],
    events(address) {
      dependencies.record(key, on.events(fold(address)));
      return snapshot.events(fold(address));
    },
    owners(name) {
      dependencies.record(key, on.owners(fold(name)));
      return pass.owners(fold(name));
    },
    async standing(name) {
      const [owner] = this.owners(name).map(workflowOf);
      return owner?.workflow.step(owner.own, this);
    },
    job<Input, Output>(job: JobId) {
      dependencies.record(key, on.job(job.run));
      return pass.job(job) as JobState<Input, Output>;
    },
    signer: (payload, signature) => signerOf(payload, signature, setup.approvers),
    distrust: (command) => distrust(command, repository.root, setup.trusted),
  };
}
