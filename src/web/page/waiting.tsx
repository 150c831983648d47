import type { VNode } from 'preact';
import type { Problem } from '../../core/problem.js';
import type { Entry } from '../protocol.js';
import type { Live } from './live.js';
import { Cause } from './notice.js';
import { Paged } from './paged.js';
import { linkTo } from './route.js';
import { isToWrite } from './steering.js';
import { facts, words } from './wording.js';

const TONES = { approval: 'warn', question: 'busy', problem: 'bad', writing: 'calm' };
type Kind = keyof typeof TONES;

export interface Need {
  readonly kind: Kind;
  readonly entry?: Entry;
  readonly problem?: Problem;
}

function kindOf(entry: Entry): Kind | undefined {
  if (entry.state === 'approval') return 'approval';
  if ('question' in entry) return 'question';
  if (entry.state === 'cancelled') return undefined;
  if (entry.state === 'blocked' || entry.problems.length > 0) return 'problem';
  return isToWrite(entry) ? 'writing' : undefined;
}

/** Everything that only a person can move on. What holds up the whole repository comes first. */
export function needsOf({ entries, overview }: Live): Need[] {
  const { problems, daemon } = overview;
  const general = problems
    .filter(({ code }) => code !== 'ignored_file')
    .map((problem): Need => ({ kind: 'problem', problem }));
  const own = [...entries.values()].flatMap((entry): Need[] => {
    const kind = kindOf(entry);
    return kind ? [{ kind, entry, problem: entry.problems[0] }] : [];
  });
  const rank = ({ kind, entry, problem }: Need): number =>
    !entry && (problem?.code === daemon.waiting?.code || problem?.code.endsWith('_config'))
      ? -1
      : Object.keys(TONES).indexOf(kind);
  return [...own, ...general].sort((a, b) => rank(a) - rank(b));
}

function Row({ kind, entry, problem }: Need): VNode {
  const body = (
    <>
      <span class={`badge ${TONES[kind]}`}>{words.waiting.kinds[kind]}</span>
      <div class="what">
        {entry && <strong>{entry.topic}</strong>}
        {entry && (
          <p class="quiet clamp">
            {facts(
              kind !== 'question' && entry.name,
              'question' in entry && entry.question?.trim().split('\n').at(-1),
              kind === 'writing' && 'phase' in entry && words.phases[entry.phase],
            )}
          </p>
        )}
        {problem && <Cause problem={problem} />}
      </div>
    </>
  );
  if (!entry) return <div class="row need">{body}</div>;
  const verb = { approval: words.waiting.read, question: words.steer.answer }[kind as string] ?? words.waiting.open;
  return (
    <a class="row need" href={linkTo(entry.name, kind === 'approval' ? { tab: 'approval' } : {})}>
      {body}
      <span class="verb">{verb} →</span>
    </a>
  );
}

export function Waiting({ needs }: { needs: readonly Need[] }): VNode {
  return (
    <section aria-label={words.waiting.title}>
      <h2>
        {words.waiting.title} {needs.length > 0 && <span class="quiet">{needs.length}</span>}
      </h2>
      <Paged items={needs} first={6} empty={words.waiting.nothing}>
        {(need) => (
          <li key={need.entry?.name ?? JSON.stringify(need.problem)}>
            <Row {...need} />
          </li>
        )}
      </Paged>
    </section>
  );
}
