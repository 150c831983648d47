import type { VNode } from 'preact';

/** A share from 0 to 1, drawn beside the figure that says it. */
export function Bar({ share, tone = 'busy' }: { share: number; tone?: string }): VNode {
  return (
    <div class={`bar ${tone}`} aria-hidden="true">
      <div style={{ width: `${Math.min(1, Math.max(0, share)) * 100}%` }} />
    </div>
  );
}
