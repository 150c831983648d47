import type { VNode } from 'preact';
import { printable } from '../../core/escape.js';
import { words } from './wording.js';

const FILE_HEADER = /^--- a\/(.*)\n\+\+\+ b\/\1\n/m;
const TAGS = { '+': 'ins', '-': 'del' } as const;

function Line({ text }: { text: string }): VNode {
  const Tag = TAGS[text[0] as keyof typeof TAGS] ?? 'span';
  return <Tag class={text.startsWith('@@') ? 'quiet' : undefined}>{text}</Tag>;
}

/** A unified diff, a file at a time. */
export function Diff({ title, diff }: { title: string; diff: string }): VNode {
  // Splitting gives each path and then its hunks.
  const parts = printable(diff).split(FILE_HEADER).slice(1);
  return (
    <section class="card" aria-label={title}>
      <h2>{title}</h2>
      {diff === '' && <p class="quiet">{words.approval.unchanged}</p>}
      {parts.map((part, index) =>
        index % 2 === 0 ? (
          <code>{part}</code>
        ) : (
          <pre class="diff">
            {part
              .trimEnd()
              .split('\n')
              .map((text) => (
                <Line text={text} />
              ))}
          </pre>
        ),
      )}
    </section>
  );
}
