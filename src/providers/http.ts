import { once } from 'node:events';
import { type IncomingMessage, request as plainRequest } from 'node:http';
import { request as secureRequest } from 'node:https';
import { LIMITS } from '../core/limits.js';

/** Room for the largest answer with JSON's escapes in it. */
const BODY_BYTES = 3 * LIMITS.documentBytes;

export class BodyTooLarge extends Error {}

/**
 * `fetch` for model calls. The built-in one gives up on a reply after 300 s whatever the timeout, reads a body of any
 * size, and follows a redirect with the key's header to another host.
 */
export async function boundedFetch(url: string | URL | Request, init: RequestInit = {}): Promise<Response> {
  const target = new URL(String(url));
  const outgoing = (target.protocol === 'https:' ? secureRequest : plainRequest)(target, {
    method: init.method,
    // A connection that was kept open may be closed just as it is reused, and then nobody knows whether the call counted.
    headers: { ...Object.fromEntries(new Headers(init.headers)), connection: 'close' },
    signal: init.signal ?? undefined,
  });
  outgoing.on('error', () => {}).end(init.body);
  const [incoming] = (await once(outgoing, 'response')) as [IncomingMessage];
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of incoming as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > BODY_BYTES) throw new BodyTooLarge();
    chunks.push(chunk);
  }
  return new Response(size > 0 ? Buffer.concat(chunks) : null, {
    status: incoming.statusCode,
    statusText: incoming.statusMessage,
    headers: Object.entries(incoming.headers).map(([name, value]) => [name, String(value)]),
  });
}

/** The wait that a refusal asks for, in milliseconds. Google puts it in the body. */
export function retryAfter(headers: Record<string, string> = {}, body = ''): number | undefined {
  const after = headers['retry-after'] || /"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1] || 'none';
  const wait = [Number(headers['retry-after-ms']), Number(after) * 1000, Date.parse(after) - Date.now()];
  const found = wait.find(Number.isFinite);
  return found === undefined ? undefined : Math.max(0, found);
}
