import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished } from 'vitest';
import type { Problem } from '../../src/index.js';
import { emptySandbox, speaker } from '../support/fixtures.js';
import { COMMAND, type Sandbox } from '../support/sandbox.js';

// biome-ignore lint/suspicious/noExplicitAny: the client has checked it against the tool's output schema.
export type Data = Record<string, any>;

export interface Agent {
  readonly client: Client;
  /** The messages of every progress notification. */
  readonly progress: string[];
  /** Calls a tool, which must succeed. */
  call(name: string, input?: object): Promise<Data>;
  /** Calls a tool, which must fail with a problem. */
  fail(name: string, input?: object): Promise<Data & { problem: Problem }>;
  kill(): Promise<void>;
}

/** The SDK's own client, on `kickoff mcp`. */
export async function connect(box: Sandbox, env: Record<string, string> = {}): Promise<Agent> {
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [COMMAND, 'mcp'],
    cwd: box.root,
    env: { ...box.env, ...env },
  });
  const client = new Client({ name: 'test', version: '1.0.0' });
  await client.connect(transport);
  onTestFinished(() => client.close());
  await client.listTools();
  const progress: string[] = [];
  async function invoke<Result>(name: string, input: object, isError: boolean): Promise<Result> {
    const onprogress = ({ message }: { message?: string }): void => void progress.push(message ?? '');
    const result = await client.callTool({ name, arguments: { ...input } }, { onprogress });
    expect(result.isError ?? false, JSON.stringify(result.content)).toBe(isError);
    return result.structuredContent as Result;
  }
  return {
    client,
    progress,
    call: (name, input = {}) => invoke(name, input, false),
    fail: (name, input = {}) => invoke(name, input, true),
    kill: () =>
      new Promise((closed) => {
        client.onclose = closed;
        process.kill(transport.pid as number, 'SIGKILL');
      }),
  };
}

/** A repository with logging speakers of these names. */
export function withSpeakers(names: string[], { providers = {}, ...config }: Data = {}): Promise<Sandbox> {
  const box = emptySandbox();
  const speakers = Object.fromEntries(names.map((name) => [name, speaker(box, name)]));
  return box.init({ providers: { ...speakers, ...providers }, ...config });
}
