import fs from 'node:fs';
import type { FixtureResponse } from '@copilotkit/aimock';
import { says, vendor } from '../providers/vendor.js';
import { sandbox } from '../support/fixtures.js';
import type { Sandbox } from '../support/sandbox.js';
import { fill, type Schema } from '../support/speakers.js';

export const OPEN = `# Order storage

We are not sure whether orders should go into Postgres or DynamoDB. Both could work.
The schema is hard to change once customers have data in it, and it affects the billing, shipping and search services.

## Constraints

- Orders must be kept for seven years.
`;

export const OTHER = `# Login

Should we use server sessions or JWT? It is still undecided.
Changing the authentication scheme later is costly, and both the mobile team and the web team depend on it.
`;

export const SETTLED = '# Order storage\n\nStatus: accepted\n\nWe chose Postgres over DynamoDB and MongoDB.\n';

export interface Asked {
  readonly provider: string;
  /** 1 or 2 for a first or a later round. */
  readonly turn: 1 | 2 | 'synthesis';
  readonly prompt: string;
  readonly schema: Schema;
}

export interface Panel {
  readonly box: Sandbox;
  readonly calls: Asked[];
  /** What happens to a call in place of an answer; a promise delays the answer. */
  mishap: (call: Asked) => FixtureResponse | Promise<undefined> | undefined;
  /** Whether the speakers vote against everything, so that no round is the last before its time. */
  quarrel: boolean;
}

/** A repository whose providers are one loopback server, which answers any schema and keeps what it was asked. */
export async function panel(config: object = {}, names = ['a', 'b', 'c']): Promise<Panel> {
  const state = { calls: [] as Asked[], mishap: (() => undefined) as Panel['mishap'], quarrel: false };
  const { url } = await vendor(async (request) => {
    const { model, messages, response_format } = request as unknown as {
      model: string;
      messages: { content: string }[];
      response_format: { json_schema: { schema: Schema } };
    };
    const { schema } = response_format.json_schema;
    const turn = schema.properties?.winner ? 'synthesis' : schema.properties?.votes ? 2 : 1;
    const call: Asked = { provider: model, turn, prompt: messages.at(-1)?.content ?? '', schema };
    state.calls.push(call);
    const answer = fill(schema) as Record<string, unknown>;
    if (turn === 'synthesis') answer.recommendation = 'Take the boring option.';
    if (turn === 1 && answer.reasons) answer.claims = [{ text: `Proposal of ${model}.`, evidence: '' }];
    if (turn === 2 && state.quarrel && model === names[0])
      answer.votes = Object.fromEntries(Object.keys(answer.votes as object).map((id) => [id, 'disagree']));
    return (await state.mishap(call)) ?? says(JSON.stringify(answer));
  });
  const providers = Object.fromEntries(
    names.map((model) => [model, { kind: 'openai-compatible', baseUrl: `${url}/v1`, model }]),
  );
  const manual = { phases: { research: 'manual', meeting: 'manual', documents: 'manual' } };
  const box = await sandbox({ providers, review: { noticeSeconds: 0 }, kickoff: manual, ...config });
  return Object.assign(state, { box });
}

/** The same, after the daemon's first run. */
export async function watched(config?: object, names?: string[]): Promise<Panel> {
  const made = await panel(config, names);
  await made.box.kickoff('run', '--once');
  return made;
}

export function reportsOf(box: Sandbox): string[] {
  const names = fs.readdirSync(box.path('memory/reviews')).filter((name) => name.endsWith('.md'));
  return names.map((name) => box.read(`memory/reviews/${name}`));
}

/** Dates every review back, as if that much time had passed. */
export function age(box: Sandbox, minutes: number): void {
  for (const path of box.git('ls-files', '.autopus/runs/*/state.json', 'memory/specs/review-ledger.json').split('\n')) {
    const earlier = (time: string): string => new Date(Date.parse(time) - minutes * 60_000).toISOString();
    box.write(path, box.read(path).replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, earlier));
  }
  box.git('commit', '-qam', 'Let time pass');
}
