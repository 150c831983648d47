import { useEffect, useState } from 'preact/hooks';
import { takeToken } from './client.js';

export interface Route {
  /** Empty for the first view. */
  readonly view: string;
  readonly query: Readonly<Record<string, string | undefined>>;
}

export function parseRoute(hash: string): Route {
  const [, view = '', query = ''] = /^#\/([^?]*)\??(.*)$/.exec(hash) ?? [];
  return { view, query: Object.fromEntries(new URLSearchParams(query)) };
}

export function linkTo(name: string, query: Record<string, string> = {}): string {
  return `#/work?${new URLSearchParams({ name, ...query })}`;
}

export function useRoute(): Route {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    addEventListener('hashchange', () => (takeToken() ? location.reload() : setHash(location.hash)));
    setHash(location.hash);
  }, []);
  return parseRoute(hash);
}
