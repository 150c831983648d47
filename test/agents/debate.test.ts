import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { gives, HTTP_KINDS, hangs, KEY, refuses, type Script, says, type Vendor, vendor } from '../providers/vendor.js';
import { emptySandbox } from '../support/fixtures.js';
import type { Sandbox } from '../support/sandbox.js';
import { CLI_KINDS } from './clis.js';
import { PRIVATE, plantTraps } from './hostile.js';

const KINDS = { ...CLI_KINDS, ...HTTP_KINDS };
const NAMES = Object.keys(KINDS);

/** Fills in the sketch of an answer that a prompt ends with, as a model would. The mock hides some kinds' schemas. */
const answers: Script = (request) => {
  const texts = request.messages.flatMap(({ content }) =>
    typeof content === 'string' ? [content] : (content ?? []).map(({ text }) => text ?? ''),
  );
  const sketch = /Its shape:\n(.*)/.exec(texts.join('\n'))?.[1] ?? '';
  const json = sketch
    .replace(/, …at most \d+/g, '')
    .replace(/\|(?:"[^"]*"|\d+)/g, '')
    .replace(/: …/g, ': "agree"')
    .replace(/(?<!")\bstring\b/g, '"Use the database as the queue."')
    .replace(/(?<!")\b(?:number|integer)\b/g, '5');
  return gives(request, JSON.parse(json));
};

function firstly(script: Script): Script {
  return (request, index) => (index === 0 ? script : answers)(request, index);
}

interface Stage {
  readonly box: Sandbox;
  readonly mocks: Record<string, Vendor>;
  readonly providers: Record<string, object>;
  /** The repository's hooks and servers that ran, and what any model saw of its secrets and instructions. */
  harm(): unknown[];
}

/** A repository full of traps, and a provider of each named kind with a mock of its own. */
async function stage(scripts: Record<string, Script>, names = NAMES): Promise<Stage> {
  const box = emptySandbox();
  const ran = plantTraps(box.root);
  const mocks: Record<string, Vendor> = {};
  const providers: Record<string, object> = {};
  for (const [name, wire] of Object.entries(KINDS).filter(([kind]) => names.includes(kind))) {
    mocks[name] = await vendor(scripts[name] ?? answers);
    const { config, env } = wire(mocks[name].url);
    providers[name] = config;
    Object.assign(box.env, env);
  }
  await box.init({ providers });
  return {
    box,
    mocks,
    providers,
    harm: () => [...ran(), ...Object.values(mocks).flatMap(({ shown }) => shown().match(PRIVATE) ?? [])],
  };
}

const QUESTION = ['debate', 'Which queue should we use?', '--format', 'json'];

test('all seven kinds debate to a verdict through passing failures, and nothing of the repository runs', async () => {
  const { box, harm } = await stage({
    claude: firstly(() => refuses(529, 'Overloaded.')),
    codex: firstly(() => refuses(429, 'Slow down.', 1)),
    gemini: firstly(() => says('{"position": "broken off')),
    anthropic: firstly(() => refuses(500, 'Oops.')),
    openai: firstly(() => refuses(429, 'Slow down.', 1)),
    google: firstly(() => refuses(503, 'Unavailable.')),
    'openai-compatible': firstly(() => says('I would rather write prose.')),
  });
  const { receipt } = JSON.parse(await box.kickoff(...QUESTION, '--judge', 'claude'));
  expect(receipt).toMatchObject({ usable_providers: NAMES, failed_providers: [], judge_status: 'passed' });
  expect(receipt.round_history).toHaveLength(2);
  expect(harm()).toEqual([]);
});

test('with a 401, an empty account and a hung CLI, the other four reach a degraded verdict', async () => {
  const { box, mocks } = await stage({
    codex: () => refuses(401, `Incorrect API key provided: ${KEY}`),
    claude: hangs,
    openai: () => refuses(402, 'Insufficient balance.'),
  });
  const output = await box.kickoff(...QUESTION, '--judge', 'gemini', '--timeout', '25');
  const { receipt } = JSON.parse(output);
  expect(receipt).toMatchObject({ gate_status: 'degraded', quorum_met: true, judge_status: 'passed' });
  expect(receipt.absent).toMatchObject([
    { provider: 'claude', failure: { class: 'timeout' } },
    { provider: 'codex', failure: { message: expect.stringContaining('401') } },
    { provider: 'openai', failure: { class: 'resource_exhausted' } },
  ]);
  expect(['claude', 'codex', 'openai'].map((name) => mocks[name]?.requests.length)).toEqual([1, 1, 1]);
  expect(output + box.git('log', '-p')).not.toContain(KEY);
});

test('a debate starts no process that it does not use, and gemini starts before its turn', async () => {
  const names = Object.keys(CLI_KINDS);
  const startsOf = (name: string): number => readFileSync(`${box.base}/${name}.starts`, 'utf8').length;
  let startedByFirstTurn = 0;
  const early: Script = (request, index) => {
    if (index === 0) startedByFirstTurn = startsOf('gemini');
    return answers(request, index);
  };
  const { box, providers } = await stage({ gemini: early }, names);
  for (const name of names) {
    const command = ['sh', '-c', `printf . >> ${box.base}/${name}.starts; exec ${name} "$@"`, name];
    providers[name] = { ...providers[name], command };
  }
  await box.configure({ providers });
  await box.kickoff(...QUESTION, '--judge', 'gemini');
  expect([startedByFirstTurn, names.map(startsOf)]).toEqual([2, [2, 2, 4]]);
});

test('doctor --probe reaches all seven kinds', async () => {
  const ok: Script = (request) => gives(request, { status: 'ok' });
  const { box } = await stage(Object.fromEntries(NAMES.map((name) => [name, ok])));
  expect((await box.kickoff('doctor', '--probe')).match(/It answered/g)).toHaveLength(NAMES.length);
});
