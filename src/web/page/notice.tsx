import type { VNode } from 'preact';
import type { Problem } from '../../core/problem.js';
import type { Reply } from './client.js';
import { words } from './wording.js';

export function Cause({ problem: { path, message, remedy } }: { problem: Problem }): VNode {
  return (
    <div class="cause">
      <p>
        {path && <code>{path}</code>} {message}
      </p>
      <p class="quiet">{remedy}</p>
    </div>
  );
}

export function Trouble({ problem }: { problem: Problem | null | undefined }): VNode | null {
  return problem ? (
    <div class="notice bad" role="alert">
      <Cause problem={problem} />
    </div>
  ) : null;
}

/** What a reply holds once it is there, or why it holds nothing. */
export function Loaded<T>(props: { reply: Reply<T> | undefined; children: (value: T) => VNode }): VNode {
  const { reply, children } = props;
  if (!reply) return <p class="empty loading">{words.loading}</p>;
  return reply.problem ? <Trouble problem={reply.problem} /> : children(reply.value);
}
