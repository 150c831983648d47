import type { Change, Notice } from '../../core/action.js';
import { oneLine } from '../../core/escape.js';
import { languageOf } from '../../core/language.js';
import { digest, slug } from '../../core/names.js';
import { runPaths } from '../../core/paths.js';
import { isProblem, type Problem, problem } from '../../core/problem.js';
import { runId } from '../../core/run.js';
import { SECRET_FILE } from '../../core/secret-files.js';
import type { Survey } from '../../core/survey.js';
import { DAY_MS } from '../../core/time.js';
import { type File, settlesAt } from '../../core/view.js';
import type { Decision } from '../../core/workflow.js';
import { wordsOf } from '../../debate/words.js';
import { BASELINE_FILE, baselineText, type Ledger, readBaseline, readLedger, shortId } from './ledger.js';
import { choiceOf, isWithin, type Opening, openReview, REUSE_MS } from './opening.js';
import { projectAt, projectFacts, projectOf } from './project.js';
import type { ReviewOptions, ReviewView } from './settings.js';
import { checkTrigger, type TriggerCheck } from './trigger/check.js';

/** Reviews that nobody asked for. A document is due if it is not in the baseline and its open choice is not in the ledger. */

/** Ends the circle in which an agent answers each review with an edit that sets off the next. */
const MOST_OF_A_DOCUMENT = 3;
/** How much one decision reads. The rest waits for the next pass, so that phases get their turn in between. */
const SLICE_BYTES = 128 * 1024;
const BYTES_TO_OPEN = 1024;
/** The finding of a document that leaves nothing open. */
const NOTHING = '';

interface Watch {
  readonly options: ReviewOptions;
  readonly providers: string[];
  readonly ledger: Ledger;
  readonly view: ReviewView;
}

function noticeOf({ id, topic, file, language, check }: Opening, { options, view }: Watch): Notice {
  const word = wordsOf(view.templates, 'review/words', language);
  const signals = check.signals.map(({ signal, passages }) => ({ signal: word(signal), line: passages[0]?.line }));
  const data = { id, file, signals, seconds: options.noticeSeconds };
  return {
    event: 'review_starting',
    title: `Auto-triggering multi-LLM review: "${oneLine(topic, 120)}"`,
    text: oneLine(view.templates.render('review/notice', language, data)),
  };
}

/** When the day's allowance, of all documents and of this one, has room again; nothing if it has now. */
function roomAt(path: string, { options, ledger, view }: Watch): number | undefined {
  const today = ledger.recent.filter(({ unasked, reuses, at }) => unasked && !reuses && isWithin(DAY_MS, at, view.now));
  const oldest = [today[options.perDay - 1], today.filter(({ file }) => file === path)[MOST_OF_A_DOCUMENT - 1]];
  const times = oldest.flatMap((entry) => (entry ? Date.parse(entry.at) + DAY_MS : []));
  return times.length > 0 ? Math.max(...times) : undefined;
}

/** Whether another project's document has just raised the same choice, so that this one can have its result for nothing. */
function isTwin(path: string, choice: string, { ledger, view }: Watch): boolean {
  const same = ledger.recent.filter((entry) => entry.choice === choice);
  const project = same.some(({ at, reuses }) => !reuses && isWithin(REUSE_MS, at, view.now)) && projectAt(path, view);
  return !!project && same.every((entry) => entry.project !== project && entry.file !== path);
}

/** A project's papers repeat its request, which may be a question. That alone, or a blank form, opens no choice. */
async function onlyRepeatsRequest({ path, text }: File, { signals }: TriggerCheck, view: ReviewView): Promise<boolean> {
  const project = projectAt(path, view);
  if (!project) return false;
  const { topic, blanks } = await projectFacts(project, view);
  const request = slug(topic, Number.POSITIVE_INFINITY);
  const isEcho = (passage: string): boolean =>
    request.includes(slug(passage.replace(/^[^:]{1,20}: |\[TODO\]/g, ''), Number.POSITIVE_INFINITY));
  return blanks.includes(digest(text)) || signals.every(({ passages }) => passages.every(({ text }) => isEcho(text)));
}

/** The change that starts a document's review, or the time until which it must wait. */
async function announce(file: File, check: TriggerCheck, watch: Watch): Promise<Change | number> {
  const { options, providers, ledger, view } = watch;
  const { path } = file;
  let id = runId('review', check.topic, view.now, `${path} ${choiceOf(check)}`);
  while (view.exists(runPaths.state(id))) id = runId('review', check.topic, view.now, id);
  const opening: Opening = {
    id,
    topic: check.topic || path,
    language: languageOf(file.text, view.settings.language),
    providers,
    rounds: options.maxRounds,
    quorum: options.minSpeakers,
    project: await projectOf(file, view),
    file: path,
    check,
    unasked: {
      starts_at: new Date(view.now.getTime() + options.noticeSeconds * 1000).toISOString(),
      versions: [...new Set([file.id, (await view.committedId(path)) ?? file.id])],
    },
  };
  const { change, reuses } = await openReview(opening, ledger, view);
  if (reuses) return { ...change, trigger: 'document' };
  return roomAt(path, watch) ?? { ...change, trigger: 'document', notices: [noticeOf(opening, watch)] };
}

function postponed(paths: readonly string[], { options }: Watch): Problem[] {
  if (paths.length === 0) return [];
  const more = paths.length > 1 ? `, and so do those of ${paths.length - 1} more` : '';
  const message = `Its review waits${more}: a day has ${options.perDay} unasked reviews, and ${MOST_OF_A_DOCUMENT} of one document.`;
  return [problem('review_postponed', paths[0] ?? null, message, 'Ask for it now with "kickoff review --file".')];
}

async function findDue(survey: Survey, baseline: ReadonlySet<string>, watch: Watch): Promise<Decision> {
  const { options, ledger, view } = watch;
  const reviewed = new Set(ledger.choices);
  const isDue = (path: string, choice: string): boolean =>
    choice !== NOTHING && (!reviewed.has(choice) || isTwin(path, choice, watch));
  const waiting: string[] = [];
  let wakeAt: number | undefined;
  const postpone = (path: string, until: number): void => {
    waiting.push(path);
    wakeAt = Math.min(wakeAt ?? until, until);
  };
  let room = SLICE_BYTES;
  for (const [path, id] of survey.versions) {
    if (baseline.has(shortId(id))) continue;
    const known = survey.recall(id);
    if (known !== undefined && !isDue(path, known)) continue;
    const until = known === undefined || reviewed.has(known) ? undefined : roomAt(path, watch);
    if (until) {
      postpone(path, until);
      continue;
    }
    if (room <= 0) return { wakeAt: view.now.getTime() };
    const file = SECRET_FILE.test(path) ? undefined : await view.read(path);
    if (!file || isProblem(file)) {
      if (file?.code === 'invalid_encoding' || file?.code === 'too_large') survey.note(id, NOTHING);
      continue;
    }
    const quietAt = settlesAt(file, view.now, options.quietSeconds * 1000);
    if (quietAt) {
      wakeAt = Math.min(wakeAt ?? quietAt, quietAt);
      continue;
    }
    const check = checkTrigger(file.text);
    const choice = check.trigger && !(await onlyRepeatsRequest(file, check, view)) ? choiceOf(check) : NOTHING;
    survey.note(id, choice);
    if (choice !== known) room -= BYTES_TO_OPEN + file.text.length;
    const result = isDue(path, choice) ? await announce(file, check, watch) : undefined;
    if (typeof result === 'object') return { action: result };
    if (result) postpone(path, result);
  }
  return { wakeAt, problems: postponed(waiting, watch) };
}

export async function watchDocuments(
  survey: Survey,
  options: ReviewOptions,
  providers: string[],
  view: ReviewView,
): Promise<Decision> {
  const [baseline, ledger] = [await readBaseline(view), await readLedger(view)];
  if (isProblem(baseline) || isProblem(ledger)) return { problems: [baseline, ledger].filter(isProblem) };
  if (baseline) return findDue(survey, baseline, { options, providers, ledger, view });
  const edits = [{ op: 'write', path: BASELINE_FILE, text: baselineText(survey.versions.values()) }] as const;
  const summary = 'note the documents that need no review';
  return { action: { kind: 'change', subject: 'reviews', summary, trigger: 'document', edits } };
}
