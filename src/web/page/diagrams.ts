import type { Drawing } from './diagram-worker.js';
import { words } from './wording.js';

interface Policies {
  createPolicy(name: string, rules: { createScriptURL(): string }): { createScriptURL(url: string): string };
}

const PATIENCE_MS = 20_000;
const rules = { createScriptURL: (): string => 'diagram.js' };
const policy = (window as { trustedTypes?: Policies }).trustedTypes?.createPolicy('diagram-worker', rules) ?? rules;

let worker: Worker | undefined;
let queue: Promise<unknown> = Promise.resolve();

/** A layout that never ends takes only the worker with it. */
function ask(source: string): Promise<Drawing> {
  const asked = (worker ??= new Worker(policy.createScriptURL('')));
  return new Promise((answer) => {
    const giveUp = (error: string): void => {
      clearTimeout(timer);
      asked.terminate();
      worker = undefined;
      answer({ error });
    };
    const timer = setTimeout(() => giveUp(words.paper.tooSlow), PATIENCE_MS);
    asked.onerror = ({ message }) => giveUp(message ?? words.offline);
    asked.onmessage = ({ data }: MessageEvent<Drawing>) => {
      clearTimeout(timer);
      answer(data);
    };
    asked.postMessage(source);
  });
}

function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: Node[]
): HTMLElement {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

async function draw(block: Element): Promise<void> {
  if (!block.isConnected) return;
  const drawing = await ask(block.textContent ?? '');
  if ('error' in drawing) {
    block.after(element('p', { className: 'quiet lines', textContent: `${words.paper.undrawn} ${drawing.error}` }));
    return;
  }
  const images = (['light', 'dark'] as const).map((theme) =>
    element('img', {
      className: `when-${theme}`,
      alt: words.paper.diagram,
      width: Math.ceil(drawing.width),
      src: `data:image/svg+xml,${encodeURIComponent(drawing[theme].replace(/\p{Surrogate}/gu, ''))}`,
    }),
  );
  const source = element('details', {}, element('summary', { textContent: words.paper.source }), block.cloneNode(true));
  block.replaceWith(element('figure', {}, ...images, source));
}

/** Replaces Mermaid blocks by images, in which no script runs and from which nothing is fetched. */
export function drawDiagrams(within: Element): void {
  for (const block of within.querySelectorAll('pre:has(> code.language-mermaid)'))
    queue = queue.then(() => draw(block));
}
