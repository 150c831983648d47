import { oneLine } from '../../core/escape.js';
import type { Language } from '../../core/language.js';
import type { Templates } from '../../core/templates.js';
import { gist } from './redaction.js';
import type { Framing } from './state.js';

/**
 * A node's text. Whatever could mean something to Mermaid becomes an entity, and so does the space after "direction":
 * Mermaid takes any line with "direction LR" in it for that statement, quoted or not.
 */
function label(text: string): string {
  const encoded = gist(text, 90).replace(
    /[^\p{L}\p{M}\p{N} .,'?!/…-]|(?<=direction) |^[-\d]/gu,
    (character) => `#${character.codePointAt(0)};`,
  );
  return `"${encoded || '…'}"`;
}

/** A Mermaid flowchart of steps in order. A step with an `otherwise` is a decision, and that is its other way out. */
export function flowchart(steps: Framing['flow']): string {
  const lines = steps.flatMap(({ step, otherwise }, index) => {
    const node = `S${index + 1}`;
    const branches = oneLine(otherwise) !== '';
    return [
      branches ? `${node}{${label(step)}}` : `${node}[${label(step)}]`,
      ...(index > 0 ? [`S${index} --> ${node}`] : []),
      ...(branches ? [`${node} -.-> E${index + 1}[${label(otherwise)}]`] : []),
    ];
  });
  return ['flowchart TD', ...lines].join('\n  ');
}

export function flowText(steps: Framing['flow']): string {
  return steps.map(({ step }) => oneLine(step)).join(' → ');
}

export function wireframeText(
  { current, target, hotspots }: NonNullable<Framing['wireframe']>,
  templates: Templates,
  language: Language,
): string {
  const lines = (screen: readonly string[]): string[] => screen.flatMap((line) => line.trimEnd().split('\n'));
  const data = {
    current: lines(current),
    target: lines(target),
    hotspots: hotspots.map((text, index) => ({ number: index + 1, text: oneLine(text) })),
  };
  return templates.render('idea/wireframe', language, data).trimEnd();
}

export function treeText({ outcome, opportunity, solutions }: NonNullable<Framing['tree']>): string {
  const branches = solutions.flatMap(({ solution, experiment }, index) => {
    const [fork, stem] = index === solutions.length - 1 ? ['└', ' '] : ['├', '│'];
    return [
      `       ${fork}─ Solution: ${oneLine(solution)}`,
      `       ${stem}    └─ Experiment: ${oneLine(experiment)}`,
    ];
  });
  return [`Outcome: ${oneLine(outcome)}`, `  └─ Opportunity: ${oneLine(opportunity)}`, ...branches].join('\n');
}
