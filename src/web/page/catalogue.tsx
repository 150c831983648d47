import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Activity } from '../../core/report.js';
import type { Entry } from '../protocol.js';
import { Paged } from './paged.js';
import { linkTo } from './route.js';
import { PhaseLine, StateBadge } from './standing.js';
import { facts, words } from './wording.js';

export interface Filter {
  readonly text: string;
  readonly state?: Activity;
}

interface Props {
  readonly entries: ReadonlyMap<string, Entry>;
  readonly filter: Filter;
  readonly onFilter: (filter: Filter) => void;
}

/** The most pressing first. */
const STATES = Object.keys(words.states) as Activity[];
const collator = new Intl.Collator(undefined, { numeric: true });

/** Decomposed, so that a Korean syllable that is still being typed already matches. */
const searchable = (text: string): string => text.normalize('NFKD').toLowerCase();

export function captionOf(entry: Entry): string {
  return 'project' in entry
    ? facts(entry.name, entry.task_id !== entry.name && entry.task_id)
    : facts(entry.name, entry.detail);
}

function Row({ entry }: { entry: Entry }): VNode {
  return (
    <a class="row entry" href={linkTo(entry.name)}>
      <div class="what">
        <strong class="clamp">{entry.topic}</strong>
        <p class="quiet clamp">{captionOf(entry)}</p>
      </div>
      {'project' in entry ? (
        <PhaseLine project={entry} />
      ) : (
        <span class="place">{words.kinds[entry.kind] ?? entry.kind}</span>
      )}
      <StateBadge state={entry.state} />
    </a>
  );
}

export function Catalogue({ entries, filter, onFilter }: Props): VNode {
  const index = useMemo(
    () =>
      [...entries.values()]
        .sort((a, b) => STATES.indexOf(a.state) - STATES.indexOf(b.state) || collator.compare(a.name, b.name))
        .map((entry) => ({ entry, text: searchable(`${captionOf(entry)} ${entry.topic}`) })),
    [entries],
  );
  const terms = searchable(filter.text).split(/\s+/);
  const found = index.filter(({ text }) => terms.every((term) => text.includes(term))).map(({ entry }) => entry);
  const inState = (state?: Activity): Entry[] => found.filter((entry) => !state || entry.state === state);
  const choices = [undefined, ...STATES.filter((state) => state === filter.state || inState(state).length > 0)];
  return (
    <section aria-label={words.list.title}>
      <div class="heading">
        <h2>{words.list.title}</h2>
        <input
          type="search"
          placeholder={words.list.search}
          aria-label={words.list.search}
          value={filter.text}
          onInput={(event) => onFilter({ ...filter, text: event.currentTarget.value })}
        />
      </div>
      <div class="chips">
        {choices.map((state) => (
          <button
            key={state ?? 'all'}
            type="button"
            aria-pressed={state === filter.state}
            onClick={() => onFilter({ ...filter, state })}
          >
            {state ? words.states[state] : words.list.all} <span class="quiet">{inState(state).length}</span>
          </button>
        ))}
      </div>
      <Paged items={inState(filter.state)} first={50} empty={entries.size === 0 ? words.list.none : words.list.noMatch}>
        {(entry) => (
          <li key={entry.name}>
            <Row entry={entry} />
          </li>
        )}
      </Paged>
    </section>
  );
}
