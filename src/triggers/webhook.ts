import { createHash, createHmac, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server } from 'node:http';

/** GitHub's own cap on a payload. */
const MOST_BYTES = 25 * 1024 * 1024;

function matches(given: string | string[] | undefined, expected: string): boolean {
  const [a, b] = [String(given ?? ''), expected].map((text) => createHash('sha256').update(text).digest());
  return timingSafeEqual(a as Buffer, b as Buffer);
}

async function statusFor(request: IncomingMessage, secret: string): Promise<number> {
  if (request.method !== 'POST') return 405;
  const hmac = createHmac('sha256', secret);
  let bytes = 0;
  for await (const chunk of request as AsyncIterable<Buffer>) {
    if ((bytes += chunk.length) > MOST_BYTES) return 413;
    hmac.update(chunk);
  }
  const signature = hmac.digest('hex');
  const { 'x-hub-signature-256': github, 'x-gitea-signature': gitea, 'x-gitlab-token': gitlab } = request.headers;
  return matches(github, `sha256=${signature}`) || matches(gitea, signature) || matches(gitlab, secret) ? 202 : 401;
}

/** Listens for GitHub, GitLab and Gitea. A payload is never read: a delivery that has the secret only calls `pushed`. */
export async function listenForWebhooks(
  { host, port, secret }: { host: string; port: number; secret: string },
  pushed: () => void,
): Promise<Server> {
  const server = createServer({ requestTimeout: 30_000, headersTimeout: 10_000 }, async (request, response) => {
    const status = await statusFor(request, secret).catch(() => 400);
    if (status === 202) pushed();
    response.writeHead(status, { connection: 'close' }).end();
  });
  server.maxConnections = 64;
  await once(server.listen(port, host), 'listening');
  return server;
}
