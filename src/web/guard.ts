import { timingSafeEqual } from 'node:crypto';
import type { MiddlewareHandler } from 'hono';
import { digest } from '../core/names.js';
import { problem } from '../core/problem.js';

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "connect-src 'self'",
  "worker-src 'self'",
  // Diagrams are images, in which no script runs and from which nothing is fetched.
  "img-src 'self' data:",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  'trusted-types dompurify diagram-worker',
].join('; ');

const HEADERS = {
  'Content-Security-Policy': POLICY,
  'Referrer-Policy': 'no-referrer',
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Resource-Policy': 'same-origin',
  'X-Content-Type-Options': 'nosniff',
  'X-DNS-Prefetch-Control': 'off',
  'Cache-Control': 'no-store',
};

/** The port is free, for a tunnel may give it another; a name that DNS could point here is not. */
const LOOPBACK = /^(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?$/i;

/** Refuses what was addressed to another host, or sent by another origin's page, and hardens every answer. */
export const sameOrigin: MiddlewareHandler = async (context, next) => {
  for (const [name, value] of Object.entries(HEADERS)) context.header(name, value);
  const { host = '', origin } = context.req.header();
  if (LOOPBACK.test(host) && (origin === undefined || origin === `http://${host.toLowerCase()}`)) return next();
  const cause = 'The request is for another host, or from another page.';
  return context.json(
    { problem: problem('forbidden', null, cause, 'Open the address that "kickoff ui" printed.') },
    403,
  );
};

/** The token travels in a header only: a cookie would go to every port of this host, and a query into logs. */
export function withToken(token: string): MiddlewareHandler {
  const fingerprint = (text: string): Buffer => Buffer.from(digest(text, 64));
  const expected = fingerprint(`Bearer ${token}`);
  return async (context, next) => {
    if (timingSafeEqual(fingerprint(context.req.header('authorization') ?? ''), expected)) return next();
    const remedy = 'Open the whole address that "kickoff ui" printed; it is new at every start.';
    return context.json({ problem: problem('unauthorized', null, 'The token is missing or wrong.', remedy) }, 401);
  };
}
