import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Accepted, Command, Entry } from '../protocol.js';
import { type Reply, send, useAction } from './client.js';
import { Dialog, FormDialog } from './dialog.js';
import { Trouble } from './notice.js';
import { begin } from './start.js';
import { words } from './wording.js';

const { steer } = words;

/** Whether a person has a phase's files to write, and then its marker to drop. */
export function isToWrite({ state, next }: Entry): boolean {
  return state === 'waiting' && next?.startsWith('kickoff done ') === true;
}

interface Props {
  readonly label: string;
  readonly command: Command;
  readonly primary?: boolean;
  /** For what cannot be taken back. */
  readonly confirm?: { readonly title: string; readonly about: string; readonly submit?: string };
}

export function CommandButton({ label, command, primary, confirm }: Props): VNode {
  const action = useAction();
  const [isOpen, setOpen] = useState(false);
  const onClose = (): void => setOpen(false);
  const act = (): Promise<Reply<Accepted>> => (command.do === 'plan' ? begin : send)(command);
  const press = async (): Promise<void> => setOpen(confirm !== undefined || !(await action.run(act)));
  return (
    <>
      <button type="button" class={primary ? 'primary' : undefined} disabled={action.busy} onClick={press}>
        {label}
      </button>
      {isOpen &&
        (confirm ? (
          <FormDialog
            title={confirm.title}
            submit={confirm.submit ?? label}
            danger={!primary}
            act={act}
            onClose={onClose}
          >
            <p>{confirm.about}</p>
          </FormDialog>
        ) : (
          <Dialog title={label} onClose={onClose}>
            <Trouble problem={action.problem} />
          </Dialog>
        ))}
    </>
  );
}

function Redo({ name, reached }: { name: string; reached: number }): VNode {
  const [isOpen, setOpen] = useState(false);
  const phases = words.phases.slice(0, Math.min(reached, 2) + 1);
  return (
    <>
      <button type="button" onClick={() => setOpen(true)}>
        {steer.redo}
      </button>
      {isOpen && (
        <FormDialog
          title={steer.redo}
          submit={steer.redo}
          act={({ phase, note }) => send({ do: 'redo', name, phase: Number(phase), note: note || undefined })}
          onClose={() => setOpen(false)}
        >
          <p class="quiet">{steer.redoAbout}</p>
          <label>
            {steer.phase}
            <select name="phase">
              {phases
                .map((title, phase) => (
                  <option key={title} value={phase}>
                    {title}
                  </option>
                ))
                .reverse()}
            </select>
          </label>
          <label>
            {steer.note}
            <textarea name="note" rows={3} />
          </label>
        </FormDialog>
      )}
    </>
  );
}

function commandsOf(entry: Entry): Props[] {
  const { name, state, next } = entry;
  const idea = /^kickoff plan --from-idea (\S+)$/.exec(next ?? '')?.[1];
  if (idea && state === 'done') return [{ label: steer.plan(idea), command: { do: 'plan', idea }, primary: true }];
  if (state === 'done' || state === 'cancelled') return [];
  const phase = 'phase' in entry ? entry.phase : -1;
  const done: Command = { do: 'done', name, phase };
  if (state === 'dispatched')
    return [{ label: steer.finish, command: done, confirm: { title: steer.finish, about: steer.finishAbout } }];
  const again = phase === 4 ? { title: steer.retry, about: steer.dispatchAgain } : undefined;
  const cancel = { title: steer.cancelTitle(name), about: steer.cancelAbout, submit: steer.cancelConfirm };
  const offers: (Props | false)[] = [
    isToWrite(entry) && { label: steer.done(words.phases[phase] ?? ''), command: done, primary: true },
    next === 'kickoff run --once' && { label: steer.continue, command: { do: 'continue', name }, primary: true },
    state === 'blocked' && { label: steer.retry, command: { do: 'retry', name }, primary: true, confirm: again },
    next === `kickoff resume ${name}` && { label: steer.resume, command: { do: 'resume', name }, primary: true },
    state !== 'paused' && state !== 'blocked' && { label: steer.pause, command: { do: 'pause', name } },
    { label: steer.cancel, command: { do: 'cancel', name }, confirm: cancel },
  ];
  return offers.filter((offer) => offer !== false);
}

export function Steering({ entry }: { entry: Entry }): VNode {
  return (
    <div class="buttons">
      {commandsOf(entry).map((props) => (
        <CommandButton key={props.label} {...props} />
      ))}
      {'phase' in entry && entry.phase < 4 && <Redo name={entry.name} reached={entry.phase} />}
    </div>
  );
}
