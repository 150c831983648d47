import { once } from 'node:events';
import { createReadStream, statSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { describe, expect, inject, onTestFinished, test } from 'vitest';
import { sandbox } from '../support/fixtures.js';
import type { Sandbox } from '../support/sandbox.js';
import { llamaServer } from './server.js';

async function withLibrary(config: object): Promise<Sandbox> {
  const box = await sandbox(config);
  box.env.NODE_PATH = process.env.NODE_PATH ?? '';
  return box;
}

describe('a real model', () => {
  const served = llamaServer();

  test('debates through llama-server and through local, and each kind reads the other', async () => {
    const box = await withLibrary({
      providers: { served: served(), inside: { kind: 'local', model: inject('model') } },
    });
    const question = 'Should a small web shop keep its job queue in Postgres or in Redis?';
    const output = await box.kickoff('debate', question, '--judge', 'served', '--timeout', '900', '--format', 'json');
    const { receipt } = JSON.parse(output);
    expect(receipt).toMatchObject({ usable_providers: ['served', 'inside'], judge_status: 'passed' });
    expect(receipt.round_history).toHaveLength(2);
  });
});

test('local downloads its model once, with a progress bar on standard error alone', async () => {
  const file = inject('model');
  const { size } = statSync(file);
  const hub = createServer(({ method, headers }, response) => {
    const [, from = 0, to] = /(\d+)-(\d*)/.exec(headers.range ?? '') ?? [];
    const [start, end] = [Number(from), Math.min(size - 1, Number(to || size))];
    response.writeHead(headers.range ? 206 : 200, {
      'accept-ranges': 'bytes',
      'content-length': end - start + 1,
      ...(headers.range && { 'content-range': `bytes ${start}-${end}/${size}` }),
    });
    if (method === 'HEAD') response.end();
    else createReadStream(file, { start, end }).pipe(response);
  }).listen(0, '127.0.0.1');
  onTestFinished(() => hub.close().closeAllConnections());
  await once(hub, 'listening');
  const model = `http://127.0.0.1:${(hub.address() as AddressInfo).port}/small.gguf`;
  const box = await withLibrary({ providers: { small: { kind: 'local', model } } });
  const first = await box.try('doctor', '--probe', '--json');
  expect(JSON.parse(first.stdout).ok).toBe(true);
  expect(first.stderr).toMatch(/Downloading small\.gguf \[#+\] 100%/);
  expect(await box.try('doctor', '--probe')).toMatchObject({ code: 0, stderr: '' });
});
