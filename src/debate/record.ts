import type { Edit } from '../core/action.js';
import { toJson } from '../core/data.js';
import { runPaths } from '../core/paths.js';
import type { Templates } from '../core/templates.js';
import type { Receipt } from './receipt.js';
import { renderTranscript } from './render.js';

/** The receipt and the transcript, as every run stores them. */
export function recordEdits(run: string, receipt: Receipt, templates: Templates): Edit[] {
  return [
    { op: 'write', path: runPaths.receipt(run), text: toJson(receipt) },
    { op: 'write', path: runPaths.transcript(run), text: renderTranscript(receipt, templates) },
  ];
}
