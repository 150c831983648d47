import type { VNode } from 'preact';
import type { Activity, ProjectReport } from '../../core/report.js';
import { words } from './wording.js';

const TONES: Record<Activity, string> = {
  approval: 'warn',
  blocked: 'bad',
  running: 'busy',
  waiting: 'calm',
  paused: 'calm',
  cancelled: 'calm',
  dispatched: 'good',
  done: 'good',
};

export function StateBadge({ state }: { state: Activity }): VNode {
  return <span class={`badge ${TONES[state]}`}>{words.states[state]}</span>;
}

/** In a list only the current phase is named. */
export function PhaseLine({ project: { phase, state }, full }: { project: ProjectReport; full?: boolean }): VNode {
  const reached = state === 'done' ? words.phases.length : phase;
  const line = (
    <ol class={`phases ${full ? 'full' : ''} ${TONES[state]}`} aria-hidden={!full}>
      {words.phases.map((name, index) => (
        <li key={name} class={index < reached ? 'past' : undefined} aria-current={index === reached && 'step'}>
          {full && name}
        </li>
      ))}
    </ol>
  );
  return full ? (
    line
  ) : (
    <span class="place">
      {line}
      {words.phases[phase]}
    </span>
  );
}
