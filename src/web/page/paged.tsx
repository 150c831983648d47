import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { words } from './wording.js';

interface Props<T> {
  readonly items: readonly T[];
  readonly first: number;
  readonly empty: string;
  readonly children: (item: T) => VNode;
}

const PAGE = 100;

/** A list that draws only its beginning until more is asked for. */
export function Paged<T>({ items, first, empty, children }: Props<T>): VNode {
  const [shown, setShown] = useState(first);
  if (items.length === 0) return <p class="card empty">{empty}</p>;
  return (
    <div class="card flush">
      <ul class="rows">{items.slice(0, shown).map(children)}</ul>
      {items.length > shown && (
        <button type="button" class="plain more" onClick={() => setShown(shown + PAGE)}>
          {words.more(items.length - shown)}
        </button>
      )}
    </div>
  );
}
