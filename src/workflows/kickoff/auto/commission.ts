import type { Tools } from '../../../core/workflow.js';
import type { Material } from '../../../debate/shorten.js';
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
