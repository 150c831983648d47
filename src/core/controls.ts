import * as z from 'zod';
import { CONTROLS, type ControlKind, type Event } from './events.js';
import { isProblem, type Problem } from './problem.js';
import { readBody } from './request.js';
import type { File, View } from './view.js';

const fields = {
  phase: z.coerce.number().int().optional(),
  answer: z.string().max(20_000).optional(),
  note: z.string().max(20_000).optional(),
  /** Orders controls that piled up while nothing could be committed. */
  at: z.string().optional(),
};

/** A dropped `<name>.pause`, `.resume`, `.cancel`, `.redo`, `.retry` or `.answer`. */
export interface Control extends z.output<z.ZodObject<typeof fields>> {
  readonly kind: ControlKind;
  readonly file: File;
}

/** The controls among some events, in the order in which they apply, and the problems of those that cannot be read. */
export async function readControls(
  events: readonly Event[],
  view: View<unknown>,
): Promise<{ controls: Control[]; problems: Problem[] }> {
  const controls: Control[] = [];
  const problems: Problem[] = [];
  for (const event of events) {
    const kind = CONTROLS.find((name) => name === event.kind);
    const body = kind && (await readBody(event, fields, view));
    if (isProblem(body)) problems.push(body);
    else if (kind && body) controls.push({ kind, file: body.file, ...body.fields });
  }
  controls.sort(
    (a, b) => (a.at ?? '').localeCompare(b.at ?? '') || CONTROLS.indexOf(a.kind) - CONTROLS.indexOf(b.kind),
  );
  return { controls, problems };
}
