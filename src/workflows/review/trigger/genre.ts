import { anyOf, UNDECIDED } from './cues.js';
import type { Document, Passage } from './document.js';

/** Documents that models' deliberation produces. Reviewing one would feed the daemon its own output. */
export type Deliberation = 'review_report' | 'transcript' | 'brainstorm';

interface Shape {
  readonly genre: Deliberation;
  /** The front matter's `type` or `kind`. */
  readonly kind: RegExp;
  readonly title: RegExp;
  /** Headings or line labels, of which a document without that title must have `needs`. */
  readonly marks: readonly RegExp[];
  readonly needs: number;
}

const SHAPES: readonly Shape[] = [
  {
    genre: 'brainstorm',
    kind: /^(?:brainstorm|bs)$/i,
    title: /^BS-\d+|^brainstorm(?:ing)?(?:$|:| [-–—]| results?)|^브레인스토밍/i,
    marks: [
      /^(?:original idea|원본 아이디어)/i,
      /^ICE (?:scor|스코어)/i,
      /^clarification ledger/i,
      /^evolution ideas/i,
      /발산 결과|^SCAMPER/i,
    ],
    needs: 2,
  },
  {
    genre: 'review_report',
    kind: /^(?:[a-z-]+[ _-])?review(?:[ _-]report)?$/i,
    title:
      /^(?:auto(?:matic)? )?multi-(?:llm|model) review(?:$|:| [-–—]| results?| report| 결과)|\breview (?:report|results?)(?:$|:| [-–—])|^code review:|리뷰 (?:결과|보고서)/i,
    marks: [
      /^(?:consensus|agreements?|agreed|points of agreement|합의 사항)/i,
      /^(?:disagreements?|dissent|no consensus|not agreed|unresolved \/|미합의)/i,
      /^(?:recommended direction|recommendation|권장 방향)/i,
      /^(?:rounds|라운드):/i,
      /^(?:speakers|participants|참여):.*(?:claude|codex|gemini|gpt)/i,
    ],
    needs: 4,
  },
  {
    genre: 'review_report',
    kind: /^synthesis$/i,
    title: /^deliberation (?:synthesis|report)/i,
    marks: [
      /^(?:consensus|agreements?|합의 사항)$/i,
      /^(?:disagreements?|미합의)/i,
      /^(?:recommended direction|권장 방향)$/i,
    ],
    needs: 3,
  },
  {
    genre: 'transcript',
    kind: /^(?:debate|transcript|deliberation)$/i,
    title:
      /^(?:debate |deliberation |full )?transcript(?:$|:| [-–—]| of)|^(?:debate|deliberation)(?::| log)|^토론 (?:기록|전문|로그)|^(?:녹취록|대화록)/i,
    marks: [
      // Rounds are one mark however many there are: benchmarks, interviews and fundraising have them too.
      /(?:^|[-–—(·,] ?)(?:round \d|라운드 \d)\b|(?:^|[-–—(·,] ?)\d ?라운드/i,
      /debater_r\d/i,
      /(?:^|\d(?:라운드)?(?::| [-–—·]) )(?:claude|codex|gemini|(?:speaker|participant|debater|analyst|참가자|토론자) [a-z\d]|judge)(?:$|[:\],]| [-–—(])/i,
      /^(?:position|입장):/i,
      /^(?:all claims|the question in full|전체 주장|질문 전문)$/i,
    ],
    needs: 2,
  },
  {
    genre: 'review_report',
    kind: /^debate[ _-]result$/i,
    title: /^debate result|^토론 결과/i,
    marks: [/^(?:strategy|전략): .{1,40} · (?:speakers|발언자): /i],
    needs: 1,
  },
];

export function deliberationIn({
  fields,
  title,
  sentences,
}: Document): { case: Deliberation; passage: Passage } | undefined {
  const declared = [fields.get('type'), fields.get('kind')];
  const labels = sentences
    .filter(({ isHeading, text }) => isHeading || /^[^:]{1,30}:/.test(text))
    .map(({ line, text }) => ({ line, text: text.replace(/^[^\p{L}\d]*(?:\d+[.)] )?/u, '') }));
  for (const { genre, kind, title: named, marks, needs } of SHAPES) {
    const found = marks.flatMap((mark) => labels.find(({ text }) => mark.test(text)) ?? []);
    const passage =
      declared.find((field) => field && kind.test(field.text)) ??
      [title, labels[0]].find((label) => label && named.test(label.text)) ??
      (found.length >= needs ? found[0] : undefined);
    if (passage) return { case: genre, passage };
  }
  return undefined;
}

const MANUAL_TITLE = anyOf(
  /\b(?:change ?log|release notes|readme|contributing|tutorial|guide(?:lines)?|template|faq|cheat ?sheet|runbook|code of conduct|post-?mortem)$|^(?:how to|getting started|contributing|release notes)\b/,
  /(?:변경 (?:이력|내역)|릴리[스즈] 노트|가이드|튜토리얼|사용법|템플릿|회고|하는 방법|차이점?)$/,
);
const MANUAL_HEADING = anyOf(
  /^(?:install(?:ation|ing)?|usage|getting started|quick ?start|licen[sc]e|contributing|prerequisites|api reference|troubleshooting|when to use|bug fixes|(?:patch|minor|major) changes)$/,
  /^(?:설치|사용법|사용 방법|시작하기|라이선스|기여|실행 방법|들어가며|마치며)|^\[?v?\d+\.\d+\.\d+/,
);

/** A template's gap, alone or after a label: "{title}", "Pros: [list them]". */
const BLANK = /(?:^|: )(?:\{.{2,80}\}|\[[^[\]]{4,120}\])$/;
const READER = /\byou(?:r|'ll|'re)?\b|[하보]세요|십시오|여러분|당신|봅시다|(?:알아|살펴)보[자겠]/i;
const WRITER = /\b(?:we|our|i)\b|우리|저희/i;

/**
 * Shows that the document teaches or reports: a manual, a changelog, a template, an agent's instructions. One that
 * only looks like a manual may still say outright that a choice is open.
 */
export function manualIn(
  { fields, title, parts, root, sentences }: Document,
  isOutright: boolean,
): Passage | undefined {
  if (root.status?.value === 'template') return root.status.passage;
  const blanks = sentences.filter(({ text }) => BLANK.test(text));
  if (blanks.length >= Math.max(3, sentences.length / 8)) return blanks[0];
  if (root.status?.value === 'pending') return undefined;
  if (title && MANUAL_TITLE.test(title.text)) return title;
  if (fields.has('name') && (fields.has('description') || fields.has('about'))) return fields.get('name');
  const prompt = sentences.slice(0, 2).find(({ text }) => /^You are (?:an? |the |[A-Z])|^(?:당신은|너는) /.test(text));
  if (prompt) return prompt;
  if (isOutright && (parts.some(({ role }) => role === 'open') || sentences.some(({ text }) => UNDECIDED.test(text))))
    return undefined;
  const headings = parts.filter(({ heading }) =>
    MANUAL_HEADING.test(heading.text.replace(/^[^\p{L}\d[]+|^\d\. /u, '')),
  );
  if (headings.length >= 2) return headings[0]?.heading;
  const addressed = sentences.filter(({ text }) => READER.test(text));
  // Working notes say "you" for "one", but they say "we" as well.
  const own = sentences.filter(({ text }) => WRITER.test(text));
  return addressed.length >= Math.max(4, sentences.length / 12, own.length * 3) ? addressed[0] : undefined;
}

/** Work that is too small for a review, whatever doubts its author has. */
export const CHORES = [
  [
    'docs_formatting',
    anyOf(
      /\b(?:typos?|lint(?:er|ing)?|eslint|prettier|formatting|formatter|reformat|whitespace|indentation|tabs or spaces|semicolons|(?:single|double) quotes|docstrings?|jsdoc|readme|wording|spelling|style guide|heading levels?)\b/,
      /\b(?:update|fix|write|improve|reword) (?:the )?(?:\w+ )?(?:docs|documentation|comments)\b|오타|린트|포[맷매]팅|들여쓰기|주석|맞춤법|문서화|문구|문서 (?:수정|정리|업데이트)/,
    ),
  ],
  [
    'simple_task',
    anyOf(
      /\b(?:crud|(?:util(?:ity)?|helper) (?:function|method)s?|an? (?:\w+ )?helper|boilerplate|one-liner|(?:variable|function) name|(?:simple|trivial|small|quick) (?:task|fix|change))\b/,
      /\b(?:(?:same|existing) pattern|(?:rename|name|call) (?:the|this) (?:variable|function|helper)|button colou?r|lunch|dinner|coffee|offsite)\b/,
      /유틸|헬퍼|단순 (?:구현|작업|수정)|간단한 (?:작업|수정)|(?:기존|같은|동일한) 패턴|변수 ?(?:명|이름)|함수 ?(?:명|이름)|버튼 색|점심|회식|저녁 메뉴/,
    ),
  ],
] as const;
