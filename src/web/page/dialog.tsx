import type { ComponentChildren, VNode } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';
import { type Reply, useAction } from './client.js';
import { Trouble } from './notice.js';
import { words } from './wording.js';

interface DialogProps {
  readonly title: string;
  readonly wide?: boolean;
  readonly onClose: () => void;
  readonly children?: ComponentChildren;
}

/** Open for as long as it is rendered. */
export function Dialog({ title, wide, onClose, children }: DialogProps): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const opener = document.activeElement;
    dialog.current?.showModal();
    dialog.current?.querySelector('textarea')?.focus();
    return () => queueMicrotask(() => opener instanceof HTMLElement && opener.focus({ preventScroll: true }));
  }, []);
  return (
    <dialog ref={dialog} class={wide ? 'wide' : undefined} aria-labelledby={id} onClose={onClose}>
      <header>
        <h2 id={id}>{title}</h2>
        <button type="button" class="plain" aria-label={words.close} onClick={onClose}>
          ✕
        </button>
      </header>
      {children}
    </dialog>
  );
}

interface FormProps {
  readonly submit: string;
  readonly danger?: boolean;
  readonly act: (fields: Record<string, string | undefined>) => Promise<Reply<unknown>>;
  readonly onClose?: () => void;
  readonly children?: ComponentChildren;
}

/** A refusal is shown under the fields, which keep what was typed. Ctrl-Enter sends. */
export function Form({ submit, danger, act, onClose, children }: FormProps): VNode {
  const action = useAction();
  return (
    <form
      onSubmit={async (event) => {
        event.preventDefault();
        const form = event.currentTarget;
        if (!(await action.run(() => act(Object.fromEntries(new FormData(form)) as Record<string, string>)))) return;
        form.reset();
        onClose?.();
      }}
      onKeyDown={(event) => {
        if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) event.currentTarget.requestSubmit();
      }}
    >
      {children}
      <Trouble problem={action.problem} />
      <div class="buttons end">
        {onClose && (
          <button type="button" onClick={onClose}>
            {words.back}
          </button>
        )}
        <button type="submit" class={danger ? 'danger' : 'primary'} disabled={action.busy}>
          {submit}
        </button>
      </div>
    </form>
  );
}

export function FormDialog(props: DialogProps & FormProps): VNode {
  return (
    <Dialog {...props}>
      <Form {...props} />
    </Dialog>
  );
}
