import type { VNode } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { Dialog } from './dialog.js';
import { words } from './wording.js';

export type Overlay = 'start' | 'keys' | undefined;

function move(step: number): void {
  const rows = [...document.querySelectorAll<HTMLElement>('a.row')];
  rows[Math.max(0, rows.indexOf(document.activeElement as HTMLElement) + step)]?.focus();
}

function search(): void {
  const field = document.querySelector<HTMLElement>('[type=search]');
  if (field) field.focus();
  else {
    // The view is drawn before a timer that is set now goes off.
    addEventListener('hashchange', () => setTimeout(search), { once: true });
    location.hash = '#/';
  }
}

/** With a Korean keyboard layout a letter is known by its place. */
function keyOf({ key, code }: KeyboardEvent): string {
  return /^[ -~]$/.test(key) || !code.startsWith('Key') ? key : code.slice(3).toLowerCase();
}

/** No key approves, rejects or cancels anything. */
export function useKeys(open: (overlay: Overlay) => void): void {
  useLayoutEffect(() => {
    const actions: Record<string, () => void> = {
      '/': search,
      j: () => move(1),
      k: () => move(-1),
      n: () => open('start'),
      w: () => location.assign('#/'),
      o: () => location.assign('#/operations'),
      '?': () => open('keys'),
    };
    addEventListener('keydown', (event) => {
      const target = event.target as Element;
      if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
      const entersList = target.matches('[type=search]') && (event.key === 'ArrowDown' || event.key === 'Enter');
      const isBusy = target.matches('input, textarea, select') || document.querySelector('dialog[open]');
      const action = entersList
        ? () => document.querySelector<HTMLElement>('a.entry')?.focus()
        : !isBusy && actions[keyOf(event)];
      if (!action) return;
      event.preventDefault();
      action();
    });
  }, []);
}

export function Keys({ onClose }: { onClose: () => void }): VNode {
  const { title, search, move, start, work, operations, help } = words.keys;
  const keys = { '/': search, 'j k': move, n: start, w: work, o: operations, '?': help };
  return (
    <Dialog title={title} onClose={onClose}>
      <dl class="keys">
        {Object.entries(keys).map(([key, does]) => (
          <div key={key}>
            <dt>
              <kbd>{key}</kbd>
            </dt>
            <dd>{does}</dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}
