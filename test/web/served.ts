import { request } from 'node:http';
import { json, text } from 'node:stream/consumers';
import { type Running, type Sandbox, until } from '../support/sandbox.js';

export interface Answer {
  readonly status: number | undefined;
  readonly headers: Record<string, unknown>;
  // biome-ignore lint/suspicious/noExplicitAny: a test reads whatever the server sent
  readonly body: any;
}

export interface Served {
  readonly address: string;
  readonly origin: string;
  readonly token: string;
  readonly running: Running;
  /** Sends the token unless the headers say otherwise, and the path exactly as given. A POST if there is a body. */
  ask(path: string, body?: object | string, headers?: Record<string, string>): Promise<Answer>;
}

/** Starts the built `kickoff ui`. It ends with its sandbox. */
export async function serve(box: Sandbox, ...args: string[]): Promise<Served> {
  const running = box.launch(['ui', ...args]);
  const [address, origin = '', token = ''] = await until(() => /^(http:\S+)\/#token=(\S+)\n/m.exec(running.output()));
  const ask: Served['ask'] = (path, body, headers = {}) =>
    new Promise((resolve, reject) => {
      const method = body === undefined ? 'GET' : 'POST';
      const options = { path, method, agent: false, headers: { authorization: `Bearer ${token}`, ...headers } };
      request(origin, options, async (response) => {
        const read = response.headers['content-type']?.startsWith('application/json') ? json : text;
        resolve({ status: response.statusCode, headers: response.headers, body: await read(response) });
      })
        .on('error', reject)
        .end(typeof body === 'object' ? JSON.stringify(body) : body);
    });
  return { address: address.trim(), origin, token, running, ask };
}
