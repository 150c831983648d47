import { useEffect, useState } from 'preact/hooks';
import type { Problem } from '../../core/problem.js';
import type { Accepted, Command, Refusal } from '../protocol.js';
import { words } from './wording.js';

export type Reply<T> = { readonly value: T; readonly problem?: undefined } | (Refusal & { readonly value?: undefined });

export const OFFLINE: Problem = { code: 'offline', path: null, message: words.offline, remedy: words.offlineRemedy };

/** Moves the token out of the address bar. Storage is per port, so further tabs work and other servers see nothing. */
export function takeToken(): boolean {
  const token = /^#token=([\w-]+)$/.exec(location.hash)?.[1];
  if (token === undefined) return false;
  localStorage.setItem('token', token);
  history.replaceState(null, '', '#/');
  return true;
}

export function request(path: string, init: RequestInit = {}): Promise<Response> {
  return fetch(`api/${path}`, { ...init, headers: { Authorization: `Bearer ${localStorage.getItem('token')}` } });
}

/** A POST if there is a body. */
export async function call<T>(path: string, body?: object): Promise<Reply<T>> {
  try {
    const response = await request(path, body && { method: 'POST', body: JSON.stringify(body) });
    const answer: unknown = await response.json();
    return response.ok ? { value: answer as T } : (answer as Refusal);
  } catch {
    return { problem: OFFLINE };
  }
}

export function send(command: Command): Promise<Reply<Accepted>> {
  return call('command', command);
}

/** Reads again when `revision` changes, one request at a time, and keeps the last reply meanwhile. */
export function useReply<T>(route: string, query: Record<string, string>, revision: unknown): Reply<T> | undefined {
  const path = `${route}?${new URLSearchParams(query)}`;
  const [last, setLast] = useState<{ path: string; revision: unknown; reply: Reply<T> }>();
  const [isAsking, setAsking] = useState(false);
  const isCurrent = last?.path === path && last.revision === revision;
  useEffect(() => {
    if (isCurrent || isAsking) return;
    setAsking(true);
    void call<T>(path).then((reply) => {
      setLast({ path, revision, reply });
      setAsking(false);
    });
  });
  return last?.path === path ? last.reply : undefined;
}

export interface Action {
  readonly busy: boolean;
  readonly problem: Problem | undefined;
  /** Gives whether it was accepted. */
  run(act: () => Promise<Reply<unknown>>): Promise<boolean>;
}

/** The state of a button or form that asks the server for something. */
export function useAction(): Action {
  const [state, setState] = useState<{ busy: boolean; problem?: Problem }>({ busy: false });
  return {
    busy: state.busy,
    problem: state.problem,
    async run(act) {
      if (state.busy) return false;
      setState({ busy: true });
      const { problem } = await act();
      setState({ busy: false, problem });
      return problem === undefined;
    },
  };
}
