import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Accepted, Command } from '../protocol.js';
import { type Reply, send } from './client.js';
import { FormDialog } from './dialog.js';
import { linkTo } from './route.js';
import { words } from './wording.js';

const KINDS = ['kickoff', 'idea', 'review'] as const;

/** Sends a command that starts something, and goes to that. */
export async function begin(command: Command): Promise<Reply<Accepted>> {
  const reply = await send(command);
  if (reply.value) location.hash = linkTo(reply.value.names.at(-1) ?? '', { request: reply.value.paths[0] ?? '' });
  return reply;
}

export function Start({ onClose }: { onClose: () => void }): VNode {
  const [kind, setKind] = useState<(typeof KINDS)[number]>('kickoff');
  return (
    <FormDialog
      title={words.start.title}
      submit={words.start.button}
      onClose={onClose}
      act={({ topic = '', project, auto }) =>
        begin({ do: kind, topic, project: project?.trim() || undefined, auto: auto !== undefined })
      }
    >
      <div class="chips">
        {KINDS.map((one) => (
          <button key={one} type="button" aria-pressed={one === kind} onClick={() => setKind(one)}>
            {words.kinds[one]}
          </button>
        ))}
      </div>
      <p class="quiet">{words.start.about[kind]}</p>
      <label>
        {words.start.topic}
        <textarea name="topic" rows={4} required />
      </label>
      {kind === 'kickoff' && (
        <label>
          {words.start.project}
          <input name="project" autocomplete="off" />
        </label>
      )}
      {kind === 'idea' && (
        <label class="check">
          <input name="auto" type="checkbox" /> {words.start.auto}
        </label>
      )}
    </FormDialog>
  );
}
