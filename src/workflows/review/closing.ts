import type { Edit } from '../../core/action.js';
import { inline, oneLine } from '../../core/escape.js';
import { withFrontMatter } from '../../core/front-matter.js';
import { dateOf, isName, slug } from '../../core/names.js';
import { projectPaths, REVIEWS, runPaths } from '../../core/paths.js';
import { isProblem } from '../../core/problem.js';
import type { Claim } from '../../debate/claims.js';
import type { Receipt } from '../../debate/receipt.js';
import { findingsOf, renderReview } from './report.js';
import type { ReviewView } from './settings.js';
import type { Result, ReviewState } from './state.js';

/** What a finished review leaves behind: its report, and advice for its project. */

const MOST_POINTS = 5;
const WEIGHTS = ['critical', 'high', null, 'medium', 'low'];

export function resultOf(receipt: Receipt, completeness: Result['completeness']): Result {
  const { agreed, cautions, recommendation } = findingsOf(receipt);
  const points = (claims: readonly Claim[]): string[] =>
    claims.slice(0, MOST_POINTS).map(({ text }) => oneLine(text, 400));
  const gravest = cautions.toSorted((a, b) => WEIGHTS.indexOf(a.severity) - WEIGHTS.indexOf(b.severity));
  return { completeness, recommendation, agreed: points(agreed), cautions: points(gravest) };
}

/** The report, under a name that is free. */
export function reportEdit(
  id: string,
  state: ReviewState,
  receipt: Receipt,
  view: ReviewView,
): Extract<Edit, { op: 'write' }> {
  const { topic, project, file, unasked, passages, result } = state;
  const date = dateOf(view.now);
  const stem = `${REVIEWS}/${date}-${slug(topic) || 'review'}`;
  let path = `${stem}.md`;
  for (let number = 2; view.exists(path); number++) path = `${stem}-${number}.md`;
  const header = { version: 1, type: 'review', topic: oneLine(topic, 200), date, run: id, project, file };
  const body = renderReview(receipt, view.templates, {
    file,
    passages: unasked && passages,
    transcript: runPaths.transcript(id),
  });
  return { op: 'write', path, text: withFrontMatter({ ...header, completeness: result?.completeness }, body) };
}

/** Puts a result at the top of the project's advice, above whatever is there, a person's notes too. */
export async function adviceEdits(
  { project, topic, language, result, output }: ReviewState,
  view: ReviewView,
): Promise<Edit[]> {
  if (!project || !isName(project) || !result || !output || !view.exists(projectPaths.state(project))) return [];
  const path = projectPaths.advice(project);
  const before = await view.read(path);
  const report = inline(output);
  if (isProblem(before) || before?.text.includes(report)) return [];
  const entry = view.templates.render('review/advice', language, {
    topic: inline(oneLine(topic, 200)),
    report,
    [result.completeness]: true,
    recommendation: inline(oneLine(result.recommendation ?? '', 2000)),
    agreed: result.agreed.map(inline),
    cautions: result.cautions.map(inline),
  });
  const text = `${entry.trim()}\n${before ? `\n${before.text}` : ''}`;
  return [
    { op: 'keep', path },
    { op: 'write', path, text },
  ];
}
