import { baseName, REVIEWS } from '../../core/paths.js';
import type { Tools } from '../../core/workflow.js';
import { runDebate } from '../../debate/debate.js';
import type { Receipt } from '../../debate/receipt.js';
import { seatsOf } from '../../debate/setup.js';
import { wordsOf } from '../../debate/words.js';
import { type ReviewContext, reviewDebate } from './policy.js';
import type { ReviewSettings } from './settings.js';
import type { ReviewState } from './state.js';
import { termsOf } from './trigger/topic.js';

export interface ReviewInput {
  readonly id: string;
  readonly state: ReviewState;
  /** What the project is about. */
  readonly work?: string;
  readonly document?: string;
}

const MOST_DOCUMENT_CHARACTERS = 40_000;
const MOST_CODE_BYTES = 20_000;
const LINES_AROUND = 8;

/** A short document whole; of a long one the start, and what stands around the passages that fired. */
function excerptOf(text: string, passages: ReviewState['passages']): string {
  if (text.length <= MOST_DOCUMENT_CHARACTERS) return text;
  const start = text.slice(0, MOST_DOCUMENT_CHARACTERS / 2);
  const shown = start.split('\n').length;
  const isNear = (line: number): boolean => passages.some((passage) => Math.abs(passage.line - line) <= LINES_AROUND);
  const rest = text
    .split('\n')
    .flatMap((line, at) =>
      at >= shown && isNear(at + 1) ? [`${isNear(at) ? '' : '[…]\n'}${line.slice(0, 600)}`] : [],
    );
  return `${[start, ...rest].join('\n').slice(0, MOST_DOCUMENT_CHARACTERS)}\n[…]`;
}

/** Tracked files that the text names, or that hold the topic's words. Others are not sent just because there is room. */
async function relatedCode(
  { state, document = '' }: ReviewInput,
  { gather, exists }: Tools<ReviewSettings>,
): Promise<ReviewContext['code']> {
  const mentions = `${state.topic} ${document}`.slice(0, MOST_DOCUMENT_CHARACTERS).split(/[^\w./-]+/);
  const paths = new Set(
    mentions.map((word) => word.replace(/\.+$/, '')).filter((word) => /\w\.[a-z]{1,5}$/.test(word)),
  );
  const named = [...paths].slice(0, 100).filter((path) => path.length < 200 && exists(path));
  const terms = [...termsOf(state.topic)].filter((term) => term.length > 2 || /[가-힣]{2}/.test(term));
  const stems = named.slice(0, 4).map((path) => baseName(path).replace(/\.\w+$/, ''));
  const { excerpts } = await gather([...stems, state.topic].join(' '), MOST_CODE_BYTES);
  return excerpts.filter(({ path, text }) => {
    if (path === state.file || path.startsWith(`${REVIEWS}/`)) return false;
    const content = `${path} ${text}`.toLowerCase();
    return named.includes(path) || terms.some((term) => content.includes(term));
  });
}

export async function performReview(input: ReviewInput, tools: Tools<ReviewSettings>): Promise<Receipt> {
  const { id, state, work, document } = input;
  const { speakers, templates, seed, settings } = tools;
  const { language, passages, options, constraints, previous } = state;
  const word = wordsOf(templates, 'review/words', language);
  const task = [
    state.project && `${word('project')}: ${state.project}. ${work ?? ''}`,
    state.file && `${word('document')}: ${state.file}\n\n${excerptOf(document ?? '', passages)}`,
  ];
  const quotes = passages.map(({ signal, line, text }) => `- ${word(signal)} (${word('line')} ${line}): ${text}`);
  const decision = [state.topic.split('\n', 1)[0]?.slice(0, 1000), ...quotes].join('\n');
  const code = await tools.remember('code', async () => (await relatedCode(input, tools)) ?? []);
  const debate = reviewDebate({
    run: id,
    question: state.topic,
    context: { task: task.filter(Boolean).join('\n'), decision, options, constraints, code, previous },
    seats: seatsOf(speakers, state.providers),
    speakers,
    judge: settings.debate.judge,
    rounds: state.rounds,
    quorum: state.quorum,
    language,
    templates,
    seed,
    timeoutSeconds: settings.debate.timeout,
  });
  return runDebate(debate);
}
