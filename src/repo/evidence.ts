import { isProblem } from '../core/problem.js';
import type { Evidence, Excerpt } from '../core/workflow.js';
import { records, tryGit } from './git.js';
import type { Repository } from './repository.js';
import { findSecrets } from './secrets.js';
import { decode } from './text.js';
import { Worktree } from './worktree.js';

/** Files that are secrets by their name, whatever a scanner makes of their content. */
const SECRET_FILE =
  /(^|\/)(\.env(\..*)?|[^/]*\.env|\.envrc|\.(npmrc|netrc|pypirc|pgpass|htpasswd|git-credentials)|id_(rsa|dsa|ecdsa|ed25519)[^/]*|[^/]*(secret|credential|password)s?(\.(json|ya?ml|txt|toml|ini|conf|properties|xml))?|[^/]*\.(pem|key|p12|pfx|jks|keystore|kdbx|tfvars|tfstate))$|(^|\/)\.?secrets?\/|(^|\/)\.(ssh|aws|gnupg)\//i;
const NOISE =
  /^(\.autopus\/runs|memory\/(events|kickoff|dispatch|specs|templates))\/|^daemon\.config\.yaml$|(^|\/)(\.autopus\/brainstorms\/|\.gitkeep|\.gitattributes|node_modules\/|vendor\/)|(-lock\.(json|yaml)|\.(lock|sum|map|min\.js|svg|snap))$/;
const OVERVIEW = /^(readme|architecture|agents|claude)(\.\w+)?$|^(package\.json|pyproject\.toml|go\.mod|cargo\.toml)$/i;
const COMMON = new Set(
  'the and for with that this from into our their let add make should want need can will are have has not all new use how what'.split(
    ' ',
  ),
);
const MOST_TERMS = 12;
const MOST_PATHS = 200;
const MOST_FILE_BYTES = 512 * 1024;

function termsOf(topic: string): string[] {
  const words =
    topic
      .slice(0, 4000)
      .toLowerCase()
      .match(/[a-z][a-z0-9_]{2,}|\p{Script=Hangul}{2,}/gu) ?? [];
  const stems = words
    .filter((word) => !COMMON.has(word))
    .map((word) =>
      word.replace(/(?<=.{4})(ing|ed|es|s)$|(?<=.{2})(으로|에서|하기|하는|[을를이가은는의에와과로])$/u, ''),
    );
  return [...new Set(stems)].slice(0, MOST_TERMS);
}

/** Tracked paths by how well they match; a term that few files have counts for more. */
async function rank(repository: Repository, terms: readonly string[]): Promise<{ path: string; score: number }[]> {
  const list = async (args: string[]): Promise<string[]> =>
    records((await tryGit(repository.root, args)).stdout.toString());
  const tracked = (await list(['ls-files', '-z'])).filter((path) => !SECRET_FILE.test(path) && !NOISE.test(path));
  const scores = new Map(tracked.map((path) => [path, OVERVIEW.test(path) ? 2 : 0]));
  for (const term of terms) {
    const containing = await list(['grep', '-I', '-i', '-l', '-z', '-F', '-e', term]);
    const named = tracked.filter((path) => path.toLowerCase().includes(term));
    for (const [paths, weight] of [
      [containing, 1],
      [named, 2],
    ] as const) {
      const rarity = Math.log(1 + tracked.length / paths.length);
      for (const path of paths) if (scores.has(path)) scores.set(path, (scores.get(path) ?? 0) + weight * rarity);
    }
  }
  return [...scores]
    .map(([path, score]) => ({ path, score }))
    .sort((a, b) => b.score - a.score || a.path.length - b.path.length);
}

/** For models without tools: the tracked files that bear on a topic. A file with a secret in it is left out whole. */
export async function gather(repository: Repository, topic: string, budgetBytes: number): Promise<Evidence> {
  const ranked = (await rank(repository, termsOf(topic))).slice(0, MOST_PATHS);
  const worktree = new Worktree(repository);
  const paths: string[] = [];
  const excerpts: Excerpt[] = [];
  let left = budgetBytes;
  for (const { path } of ranked) {
    if (left - Buffer.byteLength(path) < budgetBytes * 0.85) break;
    left -= Buffer.byteLength(path) + 1;
    paths.push(path);
  }
  for (const { path } of ranked) {
    if (left < 400) break;
    const bytes = worktree.read(path, MOST_FILE_BYTES);
    const whole = bytes && !isProblem(bytes) ? decode(bytes, path) : undefined;
    if (typeof whole !== 'string' || whole.trim() === '' || (await findSecrets(whole)).length > 0) continue;
    const room = Math.min(left - 200, Math.max(2000, budgetBytes / 5));
    const cut = Buffer.byteLength(whole) > room;
    const text = cut
      ? Buffer.from(whole)
          .subarray(0, room)
          .toString()
          .replace(/\n[^\n]*$|\ufffd$/, '')
      : whole;
    excerpts.push({ path, text, cut });
    left -= Buffer.byteLength(text) + Buffer.byteLength(path) + 40;
  }
  return { paths, excerpts };
}
