import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import { getMimeType } from 'hono/utils/mime';
import { oneLine } from '../core/escape.js';
import { messageOf, type Problem, problem } from '../core/problem.js';
import type { Listener } from '../engine/activity.js';
import type { Workspace } from '../engine/workspace.js';
import { codeOf } from '../repo/files.js';
import { packagePath } from '../repo/package.js';
import { apiOf } from './api.js';
import { Desk } from './desk.js';
import { sameOrigin, withToken } from './guard.js';
import { metricsOf } from './metrics.js';
import { Monitor } from './monitor.js';

export interface PageOptions {
  /** 0 takes a free one. */
  readonly port: number;
  readonly key?: string;
  /** Told of the work that this process does. */
  readonly onActivity: Listener;
  readonly onFault: (fault: Problem) => void;
}

export interface Page {
  /** The token is in its fragment, which a browser sends to no server. */
  readonly address: string;
  close(): Promise<void>;
}

/** The same for every repository, so they need no token. */
const ASSETS = ['index.html', 'page.js', 'page.css', 'diagram.js', 'icon.svg'];

function faultOf(error: unknown): Problem {
  const remedy = 'Check disk space, permissions and "git fsck", then try again.';
  return problem('system_error', null, oneLine(messageOf(error), 500), remedy);
}

export async function servePage(workspace: Workspace, options: PageOptions): Promise<Page | Problem> {
  const token = randomBytes(24).toString('base64url');
  const onFault = (error: unknown): void => options.onFault(faultOf(error));
  const monitor = new Monitor(workspace, onFault);
  const desk = new Desk(workspace.repository.root, { ...options, onFault });

  const app = new Hono().use(sameOrigin);
  for (const file of ASSETS) {
    app.get(file === 'index.html' ? '/' : `/${file}`, async (context) =>
      context.body(await readFile(packagePath('dist/page', file), 'utf8'), 200, {
        'Content-Type': getMimeType(file) ?? '',
      }),
    );
  }
  app.get('/healthz', async (context) => {
    const { running, paused } = (await monitor.status()).daemon;
    return context.json({ ok: true, daemon: running, paused: paused !== null });
  });
  app.get('/metrics', async (context) => {
    const status = await monitor.status();
    const headers = { 'Content-Type': 'text/plain; version=0.0.4; charset=utf-8' };
    return context.body(metricsOf(status, monitor.overview(status)), 200, headers);
  });
  app.use('/api/*', withToken(token)).route('/api', apiOf(workspace, monitor, desk));
  app.onError((error, context) => {
    onFault(error);
    // The cause may name a project's files, so only whoever has the token is told.
    return context.req.path.startsWith('/api/')
      ? context.json({ problem: faultOf(error) }, 500)
      : context.json({ ok: false }, 503);
  });

  // Providers in this process use the global Request and Response, which the adapter would replace.
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  const close = async (): Promise<void> => {
    server.close();
    server.closeAllConnections();
    await Promise.all([desk.close(), monitor.close()]);
  };
  try {
    await once(server.listen(options.port, '127.0.0.1'), 'listening');
  } catch (error) {
    await close();
    const cause = `Port ${options.port} cannot be used (${codeOf(error)}).`;
    return problem('port_unavailable', null, cause, 'Give another with --port, or leave it out for a free one.');
  }
  return { address: `http://127.0.0.1:${(server.address() as AddressInfo).port}/#token=${token}`, close };
}
