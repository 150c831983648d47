import { readFileSync } from 'node:fs';
import { bytesAt, filesBelow } from '../repo/files.js';
import { packagePath } from '../repo/package.js';
import type { Repository } from '../repo/repository.js';
import { Worktree } from '../repo/worktree.js';

/** Where coding agents look for a repository's skills: Claude Code in the first, Codex and others in the second. */
export const SKILL_FOLDERS = ['.claude/skills', '.agents/skills'];

export interface Skills {
  /** What is missing, by repository path. */
  readonly files: ReadonlyMap<string, Buffer>;
  /** Places that are left alone, with the reason: one folder is often a link to the other. */
  readonly passedOver: readonly { readonly path: string; readonly reason: string }[];
}

/** What `kickoff init --skills` would add. */
export function planSkills(repository: Repository): Skills {
  const worktree = new Worktree(repository);
  const files = new Map<string, Buffer>();
  const reasons = new Map<string, string>();
  for (const name of filesBelow(packagePath('templates/skills'))) {
    const bytes = readFileSync(packagePath('templates/skills', name));
    for (const path of SKILL_FOLDERS.map((folder) => `${folder}/${name}`)) {
      const { stats, refusal } = worktree.look(path);
      if (refusal) reasons.set(refusal.path ?? path, refusal.message);
      else if (!stats) files.set(path, bytes);
      else if (!stats.isFile() || !bytesAt(repository.path(path))?.equals(bytes))
        reasons.set(path, "It is there already, and differs from this version's.");
    }
  }
  return { files, passedOver: [...reasons].map(([path, reason]) => ({ path, reason })) };
}
