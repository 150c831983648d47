import { expect, test } from 'vitest';
import { callsOf, emptySandbox, sandbox, speaker } from '../support/fixtures.js';
import { type Sandbox, until } from '../support/sandbox.js';
import { fill, type Schema } from '../support/speakers.js';
import { type Request, refuses, type Script, says, type Vendor, vendor } from './vendor.js';

/** Faults that users of other debate tools have met, each through the built command. */

function schemaOf(request: Request): Schema {
  return (request.response_format as unknown as { json_schema: { schema: Schema } }).json_schema.schema;
}

const filled = (request: Request): string => JSON.stringify(fill(schemaOf(request)));
const isJudging = (request: Request): boolean => schemaOf(request).properties?.winner !== undefined;
/** Always takes the first choice, so as a judge it picks whoever it reads first. */
const plain: Script = (request) => says(filled(request));

/** Three providers, of which the last follows a script. */
async function panelWith(script: Script): Promise<{ box: Sandbox; odd: Vendor }> {
  const [usual, odd] = [await vendor(plain), await vendor(script)];
  const at = ({ url }: Vendor): object => ({ kind: 'openai-compatible', baseUrl: `${url}/v1`, model: 'any' });
  return { box: await sandbox({ providers: { a: at(usual), b: at(usual), odd: at(odd) } }), odd };
}

async function debate(box: Sandbox, judge: string) {
  const { code, stdout } = await box.try('debate', 'Which queue?', '--judge', judge, '--format', 'json');
  return { code, ...JSON.parse(stdout) };
}

test("when the judge fails, the gate is blocked and no debater's answer passes for the verdict", async () => {
  const { box } = await panelWith((request) => (isJudging(request) ? says('No comment.') : says(filled(request))));
  const { code, merged, receipt } = await debate(box, 'odd');
  expect([code, receipt.gate_status, receipt.judge_status]).toEqual([1, 'blocked', 'failed']);
  expect(merged).toContain('Blocked');
  expect(merged).not.toContain('## Recommendation');
});

test('a provider that reads its input to the end gets there', async () => {
  const box = emptySandbox();
  await box.init({ providers: { a: speaker(box, 'a'), b: speaker(box, 'b') } });
  expect((await debate(box, 'a')).receipt.usable_providers).toEqual(['a', 'b']);
});

test.each([
  ['fenced JSON is read', (json: string) => `Here:\n\`\`\`json\n${json}\n\`\`\``, []],
  ['truncated JSON is asked for once more, never guessed', (json: string) => json.slice(0, -9), ['odd']],
  ['an answer nested in another object is not taken for the answer', (json: string) => `{"finding":${json}}`, ['odd']],
])('%s', async (_, spoil, failed) => {
  const { box, odd } = await panelWith((request) => says(spoil(filled(request))));
  expect((await debate(box, 'a')).receipt.failed_providers).toEqual(failed);
  // Two rounds, or the first and its repair.
  expect(odd.requests).toHaveLength(2);
});

test('a judge that always picks the first is reported as contested, before the recommendation', async () => {
  const { merged } = await debate((await panelWith(plain)).box, 'odd');
  expect(merged.split('## Recommendation')).toEqual([expect.stringContaining('Contested'), expect.any(String)]);
});

test('a 401 is named, and is not retried', async () => {
  const { box, odd } = await panelWith(() => refuses(401, 'Incorrect API key.'));
  const { code, merged } = await debate(box, 'a');
  expect([code, odd.requests.length]).toEqual([0, 1]);
  expect(merged).toContain('HTTP 401, Incorrect API key.');
});

test('an exhausted quota is asked once, and its absence is recorded in that debate and the next', async () => {
  const { box, odd } = await panelWith(() => refuses(402, 'Insufficient balance.'));
  for (const { receipt } of [await debate(box, 'a'), await debate(box, 'b')]) {
    expect(receipt).toMatchObject({ gate_status: 'degraded', absent: [{ failure: { class: 'resource_exhausted' } }] });
  }
  expect(odd.requests).toHaveLength(1);
});

test('a daemon with nothing to do calls no model, whatever wakes it', async () => {
  const box = emptySandbox();
  await box.init({ providers: { a: speaker(box, 'a'), b: speaker(box, 'b') } });
  await debate(box, 'a');
  const before = callsOf(box).length;
  const daemon = await box.daemon();
  box.drop({ 'memory/notes.txt': 'Buy milk.', 'memory/events/nobody-phase0.done': '' });
  await until(() => daemon.output().includes('nobody'));
  await daemon.stop();
  await box.kickoff('run', '--once');
  expect(callsOf(box)).toHaveLength(before);
});
