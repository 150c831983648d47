import { useEffect, useState } from 'preact/hooks';
import type { Problem } from '../../core/problem.js';
import type { Entry, Overview, Refusal, Update } from '../protocol.js';
import { OFFLINE, request } from './client.js';

export interface Live {
  readonly overview: Overview;
  readonly entries: ReadonlyMap<string, Entry>;
}

const RETRY_MS = 1500;

/** Follows the server until the stream ends, and gives the reason. */
async function follow(show: (live: Live) => void, signal: AbortSignal): Promise<Problem> {
  const response = await request('live', { signal });
  if (!response.ok || !response.body) return ((await response.json()) as Refusal).problem;
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let entries = new Map<string, Entry>();
  let rest = '';
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (rest + chunk.value).split('\n');
    rest = lines.pop() ?? '';
    for (const line of lines) {
      const { overview, changed, removed } = JSON.parse(line) as Update;
      if (changed.length + removed.length > 0) entries = new Map(entries);
      for (const entry of changed) entries.set(entry.name, entry);
      for (const name of removed) entries.delete(name);
      show({ overview, entries });
    }
  }
  return OFFLINE;
}

/** A hidden tab lets go of its stream: a browser allows a server only six connections. */
export function useLive(): { live?: Live; problem?: Problem } {
  const [state, setState] = useState<{ live?: Live; problem?: Problem }>({});
  useEffect(() => {
    let connection = new AbortController();
    const connect = async (): Promise<void> => {
      connection.abort();
      connection = new AbortController();
      const { signal } = connection;
      while (!signal.aborted && !document.hidden) {
        const problem = await follow((live) => setState({ live }), signal).catch(() => OFFLINE);
        if (!signal.aborted) setState(({ live }) => ({ live, problem }));
        await new Promise((wake) => setTimeout(wake, RETRY_MS));
      }
    };
    document.addEventListener('visibilitychange', connect);
    void connect();
  }, []);
  return state;
}
