import { controlRequest, kickoffRequest, markerRequest, redoRequest } from '../../engine/requests.js';
import type { Handler } from '../action.js';
import { requesting } from '../session.js';

export const start = requesting<{ project?: string; task?: string }>((status, { args: [topic = ''], options }) =>
  kickoffRequest(status, topic, options),
);

export const done = requesting<{ output?: string }>((status, { args: [project = '', phase], options }) =>
  markerRequest(status, project, Number(phase), options.output),
);

export const redo = requesting<{ phase: number; note?: string }>((status, { args: [project = ''], options }) =>
  redoRequest(status, project, options.phase, options.note),
);

export function control(kind: Parameters<typeof controlRequest>[1]): Handler<object> {
  const stops = kind === 'pause' || kind === 'cancel';
  return requesting((status, { args: [name] }) => controlRequest(status, kind, name), stops ? 'recorded' : 'settled');
}
