import { oneLine } from '../../core/escape.js';
import { isProblem, type Problem } from '../../core/problem.js';
import type { Tools } from '../../core/workflow.js';
import { runDebate } from '../../debate/debate.js';
import type { Receipt } from '../../debate/receipt.js';
import { checkOptions, type Debate, type Seat, seatsOf } from '../../debate/setup.js';
import { wordsOf } from '../../debate/words.js';
import { evidenceFor } from './framing.js';
import { type Expected, stillWorking } from './receipt-check.js';
import type { IdeaSettings } from './settings.js';
import type { Fallback, Framed } from './state.js';
import { flowText, treeText, wireframeText } from './visual.js';

const VIEWPOINTS = ['product', 'design', 'engineering'];

export interface Brainstormed {
  readonly receipt: Receipt;
  /** What was ordered, to hold the receipt against. */
  readonly expected: Expected;
}

/** What a debate on the idea is, whoever speaks in it. Each proposal is filed under the assumption that it rests on. */
async function agenda(
  id: string,
  state: Framed,
  tools: Tools<IdeaSettings>,
): Promise<Omit<Debate, 'strategy' | 'seats'>> {
  const { topic, language, framing, providers } = state;
  const { templates } = tools;
  const word = wordsOf(templates, 'idea/words', language);
  const speakers = tools.speakers.filter(({ name }) => providers?.includes(name) ?? true);
  const { excerpts } = await evidenceFor(topic, speakers, tools);
  const brief = templates.render('idea/brief', language, {
    ...framing,
    assumptions: framing.assumptions.map(({ axis, text }) => ({ axis, text: oneLine(text) })),
    flow: flowText(framing.flow),
    tree: framing.tree && treeText(framing.tree),
    wireframe: framing.wireframe && {
      intent: framing.wireframe.intent,
      remark: framing.wireframe.remark,
      text: wireframeText(framing.wireframe, templates, language),
    },
  });
  return {
    run: id,
    question: topic,
    context: [
      { label: word('brief'), text: brief, weight: 8 },
      ...excerpts.map(({ path, text }) => ({ label: path, text, weight: 0.5 })),
    ],
    instructions: templates.render('idea/debate-task', language),
    policy: { rounds: 2, categories: framing.assumptions.map(({ axis }) => axis) },
    language,
    templates,
    seed: tools.seed,
    timeoutSeconds: tools.settings.debate.timeout,
  };
}

/** The debate as it was requested. */
export async function brainstorm(
  id: string,
  state: Framed,
  tools: Tools<IdeaSettings>,
): Promise<Brainstormed | Problem> {
  const { speakers, settings } = tools;
  const options = checkOptions(
    { strategy: state.strategy, providers: state.providers },
    speakers.map(({ name }) => name),
  );
  if (isProblem(options)) return options;
  const { strategy, providers } = options;
  const receipt = await runDebate({
    ...(await agenda(id, state, tools)),
    strategy,
    seats: seatsOf(speakers, providers),
    speakers,
    judge: strategy === 'debate' ? settings.debate.judge : undefined,
  });
  return { receipt, expected: { strategy, providers } };
}

/**
 * The whole contract on the providers that still work: a speaker for each viewpoint, two rounds and a blind judge,
 * every turn in a session of its own. A provider that fails now is left out too, for as long as one is left.
 */
export async function fallBack(
  id: string,
  state: Framed,
  fallback: Fallback,
  tools: Tools<IdeaSettings>,
): Promise<Brainstormed | Problem> {
  const word = wordsOf(tools.templates, 'idea/words', state.language);
  const debate = await agenda(id, state, tools);
  let left = seatsOf(tools.speakers, fallback.providers);
  let result: Brainstormed | Problem = fallback.cause;
  while (left.length > 0) {
    const seats = Array.from({ length: Math.max(VIEWPOINTS.length, left.length) }, (_, index): Seat => {
      const name = VIEWPOINTS[index % VIEWPOINTS.length] as string;
      return {
        id: index < VIEWPOINTS.length ? name : `${name} ${index + 1}`,
        speaker: (left[index % left.length] as Seat).speaker,
        persona: { name, focus: word(`focus_${name}`) },
      };
    });
    const judge = left.find(({ id: name }) => name === tools.settings.debate.judge)?.id;
    const receipt = await runDebate({ ...debate, strategy: 'debate', seats, judge });
    result = { receipt, expected: { strategy: 'debate', providers: left.map(({ id: name }) => name) } };
    const working = stillWorking(receipt);
    if (!receipt.problem || working.length === left.length) break;
    left = seatsOf(tools.speakers, working);
  }
  return result;
}
