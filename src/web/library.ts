import { LIMITS } from '../core/limits.js';
import { repositoryPath } from '../core/names.js';
import { PLANS, PROJECTS, projectPaths, runPaths, WATCHED_ROOTS } from '../core/paths.js';
import { isProblem, type Problem, problem } from '../core/problem.js';
import type { Report } from '../core/report.js';
import { SECRET_FILE } from '../core/secret-files.js';
import type { Repository } from '../repo/repository.js';
import { decode } from '../repo/text.js';
import { Worktree } from '../repo/worktree.js';
import { DOCUMENT_FILES } from '../workflows/kickoff/documents.js';
import { Citer } from './citer.js';
import { renderMarkdown } from './markdown.js';
import type { Detail, Paper } from './protocol.js';

const MARKDOWN = /\.(md|markdown)$/i;
const RECEIPT = /^\.autopus\/runs\/([^/]+)\/receipt\.json$/;
const MODULE_BRAINSTORM = /\/\.autopus\/brainstorms\/BS-\d+\.md$/;

/** Whether a normalised path may be shown. */
export function isServed(path: string): boolean {
  const isWatched = WATCHED_ROOTS.some((root) => path.startsWith(`${root}/`)) || MODULE_BRAINSTORM.test(path);
  return isWatched && (MARKDOWN.test(path) || !SECRET_FILE.test(path));
}

/** The run that holds a project's meeting; empty if people held it. */
function meetingOf(outputs: readonly string[]): string {
  return outputs.map((path) => RECEIPT.exec(path)?.[1]).findLast(Boolean) ?? '';
}

/** The files that the page may show, for the length of one request. */
export class Library {
  private readonly worktree: Worktree;

  constructor(repository: Repository) {
    this.worktree = new Worktree(repository);
  }

  /** Text and project names are in NFC, while a file's name may be decomposed. */
  private locate(path: string): string {
    return [path, path.normalize('NFD')].find((one) => this.worktree.look(one).stats) ?? path;
  }

  private has(path: string): boolean {
    return isServed(path) && this.worktree.look(this.locate(path)).stats?.isFile() === true;
  }

  read(typed: string): { path: string; text: string } | Problem {
    const path = repositoryPath(typed, null);
    if (isProblem(path)) return path;
    if (!isServed(path)) {
      const cause = 'The page shows only files in memory/ and .autopus/, and none that is named like a secret.';
      return problem('not_served', path, cause, 'Open it in your editor.');
    }
    const bytes =
      this.worktree.read(this.locate(path), LIMITS.documentBytes) ??
      problem('not_found', path, 'There is no such file.', 'It may have been moved; see "git log".');
    const text = isProblem(bytes) ? bytes : decode(bytes, path);
    return isProblem(text) ? text : { path, text };
  }

  /** `owner` is the project whose meeting `meeting #n` cites. */
  render(path: string, text: string, owner?: Report): Paper {
    if (!MARKDOWN.test(path)) return { path, text, html: null };
    const meetingPath =
      owner && 'project' in owner ? owner.outputs.filter((output) => !RECEIPT.test(output))[1] : undefined;
    const meeting = meetingPath === undefined ? undefined : this.read(meetingPath);
    const citer = new Citer(path, isProblem(meeting) ? undefined : meeting, {
      exists: (cited) => this.worktree.look(this.locate(cited)).stats !== undefined,
      isShown: (cited) => this.has(cited),
    });
    return { path, text, html: renderMarkdown(text, citer) };
  }

  /** What there is to read about a project or run, in the order in which it was written. */
  shelfOf(report: Report): Omit<Detail, 'timeline'> {
    const run = 'project' in report ? meetingOf(report.outputs) : report.run;
    const paths = 'project' in report ? this.projectFiles(report.project, report.outputs) : [report.output ?? ''];
    const shown = [...paths, runPaths.transcript(run)].filter((path) => !RECEIPT.test(path) && this.has(path));
    const files = new Map(shown.map((path) => [path.normalize('NFC'), path]));
    return {
      files: [...files.values()],
      debate: run !== '' && this.has(runPaths.receipt(run)) ? run : null,
    };
  }

  private projectFiles(project: string, outputs: readonly string[]): string[] {
    const proposals = this.worktree.list(`${PROJECTS}/${project}/proposals`);
    return [
      ...outputs,
      // Documents that are being written or revised are no output yet.
      ...DOCUMENT_FILES.map((file) => `${PLANS}/${project}/${file}`),
      ...(['task', 'brief', 'topic', 'advice'] as const).map((file) => projectPaths[file](project)),
      ...proposals.map((file) => projectPaths.proposal(project, file)),
    ];
  }
}
