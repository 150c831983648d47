import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { CONFIG_FILE } from '../../core/paths.js';
import { describeProblem, messageOf, type Problem, problem } from '../../core/problem.js';
import { listenForHook } from '../../triggers/push-hook.js';
import type { Engine } from '../engine.js';

/** The daemon's two ways of hearing of a push at once: the `post-receive` hook and the webhook. */
export class Doorbell {
  /** Why the webhook is not listening. */
  problem: Problem | undefined;
  private settings = '';
  private server: Promise<Server | undefined> = Promise.resolve(undefined);
  private stopHook: (() => void) | undefined;
  private readonly ring = (): void => this.engine.team?.poll();

  constructor(
    private readonly engine: Engine,
    private readonly changed: () => void,
  ) {}

  /** Follows the configuration. */
  async refresh(): Promise<void> {
    const { git, server } = this.engine.workspace.setup.config;
    const settings = JSON.stringify([git.remote, server]);
    if (settings !== this.settings) {
      this.settings = settings;
      this.server = this.close().then(() => this.open());
    }
    await this.server;
  }

  private async open(): Promise<Server | undefined> {
    const { workspace, feed } = this.engine;
    const { git, server } = workspace.setup.config;
    this.problem = undefined;
    try {
      if (git.remote) this.stopHook = listenForHook(workspace.repository, this.ring);
      if (!server.webhook) return undefined;
      const { secretEnv, ...address } = server.webhook;
      const secret = process.env[secretEnv];
      if (!secret || !git.remote) throw new Error(`${secret ? 'git.remote' : secretEnv} is not set.`);
      const { listenForWebhooks } = await import('../../triggers/webhook.js');
      const listening = await listenForWebhooks({ ...address, secret }, this.ring);
      const { port } = listening.address() as AddressInfo;
      feed.emit({ kind: 'daemon', message: `webhook listening on ${address.host}:${port}` });
      return listening;
    } catch (error) {
      const message = `Pushes are noticed only by polling: ${messageOf(error)}`;
      this.problem = problem('webhook_failed', CONFIG_FILE, message, 'Fix that, and restart the daemon.');
      feed.emit({ kind: 'problem', problem: this.problem, message: describeProblem(this.problem) });
      return undefined;
    } finally {
      this.changed();
    }
  }

  async close(): Promise<void> {
    const server = await this.server;
    this.stopHook?.();
    this.stopHook = undefined;
    server?.closeAllConnections();
    server?.close();
  }
}
