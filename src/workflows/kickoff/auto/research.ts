import * as z from 'zod';
import { oneLine } from '../../../core/escape.js';
import { repositoryPath } from '../../../core/names.js';
import { isProblem, type Problem } from '../../../core/problem.js';
import type { Speaker } from '../../../core/speaker.js';
import type { Evidence } from '../../../core/workflow.js';
import { firstToAnswer } from '../../../debate/first-answer.js';
import { listOf, prose } from '../../../debate/shape.js';
import { firstWithin } from '../../../debate/shorten.js';
import { type Answered, askStructured } from '../../../debate/structured.js';
import type { Delivery } from '../assignment.js';
import { citationsIn } from '../citations.js';
import { background, type Commission } from './commission.js';
import { carryOver } from './page.js';
import { checkedSayer, say } from './text.js';

const MOST_EVIDENCE_BYTES = 120_000;
const NO_SOURCE = 'none';

// The return type is what `Findings` is inferred from.
function researchSchema(paths: readonly string[] | undefined) {
  // The enum steers a model to real files. Any other path is marked as unsupported, which is cheaper than a repair.
  const source = paths
    ? z
        .string()
        .max(1500)
        .meta({ enum: [...new Set([...paths, NO_SOURCE])], maxLength: undefined })
    : prose(300, 0);
  return z.object({
    findings: listOf(z.object({ text: prose(500), source }), 1, 10),
    options: listOf(z.object({ option: prose(200), tradeoff: prose(400) }), 0, 4),
    risks: listOf(prose(300), 0, 4),
    questions: listOf(prose(300), 0, 4),
    summary: prose(800),
  });
}

type Findings = z.output<ReturnType<typeof researchSchema>>;

/** The paths that may be cited: those that were shown first, and no more than a small model has room for. */
function citable({ excerpts, paths }: Evidence, speaker: Speaker): string[] {
  const all = new Set([...excerpts.map(({ path }) => path), ...paths]);
  return firstWithin([...all], Math.min(6000, speaker.promptBytes / 16));
}

async function ask(commission: Commission, speaker: Speaker): Promise<Answered<Findings>> {
  const { tools, topic, note = '', language, current, word } = commission;
  const budget = Math.min(MOST_EVIDENCE_BYTES, Math.floor(speaker.promptBytes * 0.4));
  const evidence = speaker.hasTools
    ? undefined
    : await tools.remember(`evidence-${budget}`, () => tools.gather(`${topic}\n${note}`.trim(), budget));
  return askStructured({
    speaker,
    role: 'researcher',
    research: speaker.hasTools,
    templates: tools.templates,
    language,
    timeoutSeconds: tools.settings.debate.timeout,
    materials: [
      ...background({ ...commission, research: undefined }),
      ...current.map(({ text }) => ({ label: word('earlier'), text, weight: 4 })),
      ...(evidence?.excerpts ?? []).map(({ path, text, cut }) => ({
        label: cut ? `${path}, ${word('beginning')}` : path,
        text,
      })),
    ],
    task: tools.templates.render('phases/research-task', language, {
      tools: speaker.hasTools,
      note,
      revising: current.length > 0,
    }),
    schema: researchSchema(evidence && citable(evidence, speaker)),
  });
}

export async function research(commission: Commission): Promise<Delivery | Problem> {
  const { tools, project, topic, date, language, targets, current, word } = commission;
  const path = targets[0] as string;
  const speakers = tools.speakers.toSorted((a, b) => Number(b.hasTools) - Number(a.hasTools));
  const answered = await firstToAnswer(speakers, (speaker) => ask(commission, speaker));
  if (isProblem(answered)) return answered;
  const { value, speaker, shortened } = answered;
  const checked = checkedSayer(path, tools, word);
  const sourceOf = (typed: string): string => {
    const source = oneLine(typed);
    if (source === '' || source.toLowerCase() === NO_SOURCE) return word('no_source');
    const file = repositoryPath(source.replace(/[:#]L?\d{1,9}(?:-L?\d{1,9})?$/, ''), path);
    if (!isProblem(file) && tools.exists(file)) return say(/\s/.test(source) ? `\`${source}\`` : source);
    return citationsIn(source, path, tools).length > 0 ? checked(source) : `**${word('unsupported')}: ${say(source)}**`;
  };
  const text = tools.templates.render('phases/research', language, {
    project: say(project),
    topic: say(oneLine(topic, 600)),
    date,
    provider: say(speaker.name),
    tools: speaker.hasTools,
    shortened,
    summary: checked(value.summary),
    findings: value.findings.map(({ text, source }, index) => ({
      number: index + 1,
      text: checked(text),
      source: sourceOf(source),
    })),
    options: value.options.map(({ option, tradeoff }) => ({ option: say(option), tradeoff: checked(tradeoff) })),
    risks: value.risks.map(checked),
    questions: value.questions.map(checked),
  });
  return {
    papers: [{ path, text: carryOver(text, current[0]?.text) }],
    providers: [speaker.name],
    summary: oneLine(value.summary, 400),
  };
}
