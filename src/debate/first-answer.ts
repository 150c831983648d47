import { CONFIG_FILE } from '../core/paths.js';
import { type Problem, problem } from '../core/problem.js';
import type { Speaker } from '../core/speaker.js';
import type { Answered } from './structured.js';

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
