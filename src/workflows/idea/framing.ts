import * as z from 'zod';
import { oneLine } from '../../core/escape.js';
import { isProblem, type Problem } from '../../core/problem.js';
import type { Speaker } from '../../core/speaker.js';
import type { Evidence, Tools } from '../../core/workflow.js';
import { firstToAnswer } from '../../debate/first-answer.js';
import { keyIf, listOf, oneFor, prose } from '../../debate/shape.js';
import { firstWithin } from '../../debate/shorten.js';
import { askStructured } from '../../debate/structured.js';
import { wordsOf } from '../../debate/words.js';
import { unavailable } from './fallback.js';
import { ground, type ProposedRow } from './grounding.js';
import { FIELDS, SOURCES } from './ledger.js';
import { matchingFolders, topFoldersOf } from './modules.js';
import { allRedacted } from './redaction.js';
import type { IdeaSettings } from './settings.js';
import { AXES, type Framing, type IdeaState } from './state.js';

const MOST_EVIDENCE_BYTES = 60_000;
const UX =
  /\b(?:ui|ux|gui|screens?|wireframes?|mock-?ups?|layouts?|navigation|navbar|sidebar|toolbar|menus?|buttons?|modals?|dialogs?|drop-?downs?|tooltips?|dashboards?|onboarding|user (?:journey|interface)s?|(?:landing|settings|home|login|checkout|web) pages?|dark mode|accessibility|a11y|responsive|design[- ](?:system|tokens?)|microcopy|front-?end)\b|\.(?:tsx|jsx|vue|svelte|s?css|html)\b|화면|와이어프레임|레이아웃|내비게이션|네비게이션|사이드바|메뉴|버튼|모달|팝업|대시보드|온보딩|사용자 ?여정|다크 ?모드|접근성|반응형|디자인 ?(?:시스템|토큰)|프[론런]트엔드/i;

/** Whether a request speaks of something on a screen. The model may add a wireframe for one that only implies it. */
export function isAboutUx(request: string): boolean {
  return UX.test(request);
}

// The return type is inferred. Evidence comes before the judgement on it, as a model writes in key order.
export function framerSchema(isUx: boolean, paths: readonly string[]) {
  const scale = z.int().min(1).max(10);
  const row = z.object({
    quote: prose(200, 0),
    source: z.enum(SOURCES),
    decision: prose(300, 0),
    confidence: scale,
    if_wrong: prose(200, 0),
    blocks: prose(150, 0),
    question: prose(200, 0),
    recommended: prose(250, 0),
  });
  const screen = listOf(prose(70), 1, 12);
  return z.object({
    title: prose(80),
    what: prose(300),
    why: prose(300),
    who: prose(200),
    when: prose(200),
    ledger: oneFor(FIELDS, row),
    assumptions: oneFor(AXES, z.object({ text: prose(250), impact: scale, uncertainty: scale })),
    ...keyIf(paths.length, 'files', () => listOf(z.enum(paths), 0, 6)),
    nature: z.enum(['improvement', 'new']),
    tree: z.object({
      outcome: prose(150),
      opportunity: prose(200),
      solutions: listOf(z.object({ solution: prose(150), experiment: prose(200) }), 1, 3),
    }),
    flow: listOf(z.object({ step: prose(70), otherwise: prose(70, 0) }), 2, 7),
    wireframe: listOf(
      z.object({ current: screen, target: screen, hotspots: listOf(prose(150), 1, 3) }),
      isUx ? 1 : 0,
      1,
    ),
  });
}

type Proposal = z.output<ReturnType<typeof framerSchema>>;

/** The tracked files that bear on the idea, as many as the smallest of the speakers has room for. */
export function evidenceFor(
  topic: string,
  speakers: readonly Speaker[],
  tools: Tools<IdeaSettings>,
): Promise<Evidence> {
  const room = Math.min(MOST_EVIDENCE_BYTES, ...speakers.map(({ promptBytes }) => promptBytes / 4));
  return tools.remember('evidence', () => tools.gather(topic, room));
}

function framingOf(
  proposal: Proposal,
  request: string,
  { excerpts }: Evidence,
  word: (key: string) => string,
): Framing {
  const { what, why, who, when, flow, tree } = proposal;
  const [wireframe] = proposal.wireframe;
  const risk = ({ impact, uncertainty }: Framing['assumptions'][number]): number => impact * uncertainty;
  return {
    title: oneLine(proposal.title, 120) || oneLine(request, 120),
    what,
    why,
    who,
    when,
    ledger: FIELDS.map((field) => ground(field, proposal.ledger[field] as ProposedRow, { request, excerpts, word })),
    assumptions: AXES.flatMap((axis) => {
      const assumption = proposal.assumptions[axis];
      return assumption ? { axis, ...assumption } : [];
    })
      .sort((a, b) => risk(b) - risk(a))
      .slice(0, 3),
    tree: proposal.nature === 'improvement' ? tree : null,
    flow,
    wireframe: wireframe ? { ...wireframe, hotspots: wireframe.hotspots.slice(0, 3), intent: 'assumed' } : null,
    folders: { changed: topFoldersOf(proposal.files ?? []), matching: matchingFolders(request, excerpts) },
  };
}

export interface FramingResult {
  readonly framing: Framing;
  readonly provider: string;
}

/** Has one provider read the request and the repository, before anyone is asked anything. */
export async function frame(
  { topic, language }: IdeaState,
  tools: Tools<IdeaSettings>,
): Promise<FramingResult | Problem> {
  const { templates, speakers } = tools;
  const word = wordsOf(templates, 'idea/words', language);
  const evidence = await evidenceFor(topic, speakers, tools);
  const ux = isAboutUx(topic);
  const known = [...new Set([...evidence.excerpts.map(({ path }) => path), ...evidence.paths])];
  const answered = await firstToAnswer(speakers, (speaker) => {
    const paths = firstWithin(known, Math.min(3000, speaker.promptBytes / 30));
    return askStructured({
      speaker,
      role: 'framer',
      templates,
      language,
      timeoutSeconds: tools.settings.debate.timeout,
      materials: [
        { label: word('request'), text: topic, weight: 8 },
        ...evidence.excerpts.map(({ path, text }) => ({ label: path, text })),
      ],
      task: templates.render('idea/framing-task', language, { ux, files: paths.length > 0 }),
      schema: framerSchema(ux, paths),
    });
  });
  if (isProblem(answered)) return unavailable(answered, 'No provider could read the idea.');
  return { framing: allRedacted(framingOf(answered.value, topic, evidence, word)), provider: answered.speaker.name };
}
