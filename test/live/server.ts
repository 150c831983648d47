import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { availableParallelism, tmpdir } from 'node:os';
import { afterAll, beforeAll, expect, inject, vi } from 'vitest';
import { runProcess } from '../../src/providers/process.js';

const CONTEXT_TOKENS = 8192;

/** Runs llama-server on a loopback port for the tests of one suite, and gives the provider's settings. */
export function llamaServer(): () => object {
  const stop = new AbortController();
  let running: Promise<unknown> | undefined;
  let url = '';
  beforeAll(async () => {
    const probe = createServer().listen(0, '127.0.0.1');
    await once(probe, 'listening');
    const { port } = probe.address() as AddressInfo;
    await once(probe.close(), 'close');
    url = `http://127.0.0.1:${port}`;
    // The other half of the cores is for the model inside the process.
    const threads = Math.ceil(availableParallelism() / 2);
    const flags =
      `--host 127.0.0.1 --port ${port} --ctx-size ${CONTEXT_TOKENS} --parallel 1 --threads ${threads}`.split(' ');
    const command = [inject('llamaServer'), '--model', inject('model'), ...flags];
    running = runProcess({ command, cwd: tmpdir(), env: {}, contained: true, signal: stop.signal });
    await vi.waitFor(async () => expect((await fetch(`${url}/health`)).status).toBe(200), {
      timeout: 120_000,
      interval: 250,
    });
  });
  afterAll(async () => {
    stop.abort();
    await running;
  });
  return () => ({
    kind: 'openai-compatible',
    baseUrl: `${url}/v1`,
    model: 'small',
    contextTokens: CONTEXT_TOKENS,
    concurrency: 1,
  });
}
