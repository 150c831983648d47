import { CONFIG_FILE } from '../../../core/paths.js';
import { type Problem, problem } from '../../../core/problem.js';
import type { Speaker } from '../../../core/speaker.js';
import type { Tools } from '../../../core/workflow.js';
import type { Material } from '../../../debate/shorten.js';
import type { Answered } from '../../../debate/structured.js';
import type { Assignment } from '../assignment.js';
import type { KickoffSettings } from '../settings.js';
import type { Word } from './text.js';

/** An assignment with the means to carry it out. */
export interface Commission extends Assignment {
  readonly tools: Tools<KickoffSettings>;
  readonly word: Word;
}

/** What the request, a person's correction, reviews and the research give to a prompt. */
export function background({ topic, note, advice, research, word }: Commission): Material[] {
  return [
    { label: word('request'), text: topic, weight: 4 },
    { label: word('note'), text: note ?? '', weight: 8 },
    { label: word('advice'), text: advice ?? '' },
    { label: `${word('research')}: ${research?.path}`, text: research?.text ?? '', weight: 2 },
  ].filter(({ text }) => text.trim());
}

/** Asks one provider after another until one answers, or `isFinal` says that asking on is no use. */
export async function firstToAnswer<Value>(
  speakers: readonly Speaker[],
  ask: (speaker: Speaker) => Promise<Answered<Value>>,
  isFinal: () => Problem | undefined = () => undefined,
): Promise<{ value: Value; speaker: Speaker; shortened: boolean } | Problem> {
  const failures: Problem[] = [];
  for (const speaker of speakers) {
    const answered = await ask(speaker);
    if (answered.ok) return { value: answered.value, speaker, shortened: !!answered.calls.at(-1)?.omittedBytes };
    const final = isFinal();
    if (final) return final;
    failures.push(answered.failure);
  }
  const all = (key: 'message' | 'remedy'): string => [...new Set(failures.map((failure) => failure[key]))].join(' ');
  return failures[0]
    ? problem(failures[0].code, null, all('message'), all('remedy'))
    : problem('no_provider', CONFIG_FILE, 'No provider is configured.', 'List one, or make this phase manual.');
}
