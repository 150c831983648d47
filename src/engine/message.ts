import type { Change } from '../core/action.js';
import { oneLine } from '../core/escape.js';
import { describeSpend } from '../core/spend.js';
import { EVERYTHING } from './pause.js';

/** One transition, as a commit's trailers record it. They are for people to read: state never depends on them. */
export interface Trailers {
  readonly project: string;
  readonly transition: string;
  readonly phase: number | null;
  readonly trigger: string;
  readonly actor: string;
  readonly cost: string | null;
}

export const TRAILER_PREFIX = 'Kickoff-';

function trailersOf({ subject, summary, phase, trigger, actor = 'kickoffd', spend }: Change): string[] {
  const fields = {
    Project: subject,
    Transition: summary,
    Phase: phase,
    Trigger: trigger,
    Actor: actor,
    Cost: spend ? describeSpend(spend) : '0 calls',
  };
  return Object.entries(fields).flatMap(([name, value]) =>
    value === undefined ? [] : [`${TRAILER_PREFIX}${name}: ${oneLine(String(value), 200)}`],
  );
}

/**
 * With a remote, `host` must be given. Two hosts that decide in the same instant would otherwise make the very same
 * commit, and each would take the other's push for its own, and dispatch.
 */
export function commitMessage(changes: readonly Change[], host?: string): string {
  const subjects = new Set(changes.map(({ subject }) => subject));
  const summaries = [...new Set(changes.map(({ summary }) => summary))];
  const what = summaries.length > 3 ? `${summaries[0]}, …, ${summaries.at(-1)}` : summaries.join(', ');
  const [first] = subjects;
  const who = subjects.size > 1 ? `(${first} and ${subjects.size - 1} more)` : first === EVERYTHING ? '' : `(${first})`;
  // Brackets would let a name such as "[skip ci]" steer a forge.
  const title = oneLine(`kickoff${who}: ${what}`, 120).replace(/[[\]]/g, '');
  const trailers = [...changes.flatMap(trailersOf), ...(host ? [`${TRAILER_PREFIX}Host: ${host}`] : [])];
  return `${title}\n\n${trailers.join('\n').replace(/[[\]]/g, '')}\n`;
}

export function readTrailers(message: string): Trailers[] {
  return message
    .split(new RegExp(`^(?=${TRAILER_PREFIX}Project: )`, 'm'))
    .slice(1)
    .map((block) => {
      const field = (name: string): string | undefined =>
        new RegExp(`^${TRAILER_PREFIX}${name}: (.*)`, 'm').exec(block)?.[1];
      const phase = field('Phase');
      return {
        project: field('Project') ?? '',
        transition: field('Transition') ?? '',
        phase: phase === undefined ? null : Number(phase),
        trigger: field('Trigger') ?? '',
        actor: field('Actor') ?? '',
        cost: field('Cost') ?? null,
      };
    });
}
