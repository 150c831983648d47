import { oneLine, printable } from '../../core/escape.js';
import { runPaths } from '../../core/paths.js';
import { type RunOutcome, runChange } from '../../core/run.js';
import { type Answer, saysNo, saysYes } from './answers.js';
import { answered, assumed, deferred, nextToAsk, type Row } from './ledger.js';
import { redacted } from './redaction.js';
import type { IdeaView } from './settings.js';
import type { Framed, Framing } from './state.js';
import { wireframeText } from './visual.js';

type Question = NonNullable<Framed['question']>;

/** Someone who is being asked at a terminal is given this long, however short the configured wait. */
const TERMINAL_WAIT_SECONDS = 3600;

/** The wireframe is put to the person with the first question, or alone if every row is answered. */
function nextQuestion(state: Framed, view: IdeaView): Question | undefined {
  const { framing, asked, language } = state;
  if (state.auto || asked.some(({ answer }) => answer === null)) return undefined;
  const row = nextToAsk(
    framing.ledger,
    asked.map(({ field }) => field),
    state,
  );
  const wireframe = asked.length === 0 && framing.wireframe;
  if (!row && !wireframe) return undefined;
  const text = view.templates.render('idea/question', language, {
    wireframe: wireframe && wireframeText(wireframe, view.templates, language),
    understanding: oneLine(framing.what),
    row,
  });
  return { field: row?.field ?? 'wireframe', text: printable(text).trim(), asked_at: view.now.toISOString() };
}

function settled(row: Row, answer: string | null): Row {
  if (answer === null) return assumed(row);
  if (saysNo(answer)) return deferred(row);
  if (!saysYes(answer)) return answered(row, answer);
  return row.recommended ? answered(row, row.recommended) : deferred(row);
}

function reviewed(wireframe: Framing['wireframe'], answer: string | null): Framing['wireframe'] {
  if (!wireframe || answer === null) return wireframe;
  if (saysYes(answer)) return { ...wireframe, intent: 'confirmed' };
  return saysNo(answer) ? { ...wireframe, intent: 'deferred' } : { ...wireframe, intent: 'answered', remark: answer };
}

function closed(state: Framed, { field }: Question, answer: string | null): Framed {
  const { framing, asked } = state;
  return {
    ...state,
    question: undefined,
    answer: undefined,
    asked: [...asked, { field, answer }],
    framing: {
      ...framing,
      ledger: framing.ledger.map((row) => (row.field === field ? settled(row, answer) : row)),
      wireframe: asked.length === 0 ? reviewed(framing.wireframe, answer) : framing.wireframe,
    },
  };
}

/** Asks, takes an answer in, or waits for one. Nothing once the ledger is as full as it will get. */
export function clarify(id: string, state: Framed, answer: Answer | undefined, view: IdeaView): RunOutcome | undefined {
  const { question } = state;
  const next = `kickoff answer ${id} "<answer>"`;
  if (!question) {
    const asking = nextQuestion(state, view);
    if (!asking) return undefined;
    const notice = {
      event: 'question_waiting',
      title: `${id} has a question`,
      text: `${asking.text}\n${next}`,
    } as const;
    const change = {
      summary: `ask about ${asking.field}`,
      trigger: 'sequence',
      notices: state.terminal ? [] : [notice],
    };
    return runChange(id, { ...state, question: asking, answer: null } as Framed, change);
  }
  if (answer) {
    const { text, ...change } = answer;
    const summary = `take the answer about ${question.field}`;
    return runChange(id, closed(state, question, redacted(text)), { summary, ...change });
  }
  const seconds = Math.max(view.settings.idea.waitSeconds, state.terminal ? TERMINAL_WAIT_SECONDS : 0);
  const wakeAt = Date.parse(question.asked_at) + seconds * 1000;
  if (view.now.getTime() >= wakeAt) {
    const summary = `go on without an answer about ${question.field}`;
    return runChange(id, closed(state, question, null), { summary, trigger: 'timeout' });
  }
  const until = `${new Date(wakeAt).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
  const waitingFor = `an answer, by command or as "answer" in ${runPaths.state(id)}; at ${until} it goes on without one`;
  return { activity: 'waiting', waitingFor, next, wakeAt };
}
