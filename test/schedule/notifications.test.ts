import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { fillArgument } from '../../src/engine/notifications-send.js';
import { sandbox, speaker } from '../support/fixtures.js';
import { type Sandbox, until } from '../support/sandbox.js';

const SECRET = 'T000-B000-hush';
const HOOK = { webhookEnv: 'HOOK_URL' };

/** A chat service. `answer` gives the status of the nth request; without one it never answers. */
async function chat(box: Sandbox, answer: (count: number) => number | undefined = () => 200): Promise<string[]> {
  const accepted: string[] = [];
  let count = 0;
  const server = createServer(async (request, response) => {
    const body = JSON.parse(await text(request));
    const status = answer(++count);
    if (status === 200) accepted.push(body.text);
    if (status) response.writeHead(status).end(request.url);
  }).listen(0, '127.0.0.1');
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, 'listening');
  box.env.HOOK_URL = `http://127.0.0.1:${(server.address() as AddressInfo).port}/${SECRET}`;
  return accepted;
}

function finishResearch(box: Sandbox, name = 'billing'): void {
  box.drop({
    [`memory/events/${name}.kickoff`]: 'Export invoices',
    [`memory/research/${name}.md`]: '# Findings\n\nInvoices are in Postgres.\n',
    [`memory/events/${name}-phase0.done`]: '',
  });
}

test('a kickoff tells of each phase and of the approval, in order and once', async () => {
  const box = await sandbox();
  await box.configure({ providers: { one: speaker(box) }, notify: [HOOK] });
  const messages = await chat(box);
  await box.kickoff('new', 'Export invoices', '--project', 'billing');
  await box.kickoff('run', '--once');
  expect(messages.map((message) => message.split('\n')[0])).toEqual(
    ['research finished', 'meeting finished', 'documents finished', 'approval needed'].map(
      (one) => `*billing: ${one}*`,
    ),
  );
});

test('a spent budget is told, and only the events that a target asks for', async () => {
  const box = await sandbox();
  const notify = [{ ...HOOK, events: ['budget_spent'] }];
  await box.configure({ providers: { one: speaker(box) }, budget: { callsPerDay: 2 }, notify });
  const messages = await chat(box);
  await box.try('new', 'Export invoices', '--project', 'billing');
  await box.try('run', '--once');
  expect(messages).toEqual([expect.stringContaining('billing: budget spent')]);
});

test('a review that starts by itself is told', async () => {
  const box = await sandbox();
  await box.configure({
    providers: { one: speaker(box, 'one'), two: speaker(box, 'two') },
    review: { noticeSeconds: 0 },
    notify: [{ ...HOOK, events: ['review_starting'] }],
  });
  const messages = await chat(box);
  await box.kickoff('run', '--once');
  const options = '## Option A: Redis\n\nFast, but a new server.\n\n## Option B: Postgres\n\nSlower, but we run it.\n';
  box.drop({ 'memory/plans/queue.md': `# Which queue should we use?\n\nWe have not decided yet.\n\n${options}` });
  await box.kickoff('run', '--once');
  expect(messages).toEqual([expect.stringContaining('multi-LLM review')]);
});

test("an idea's question is told, with the command that answers it", async () => {
  const box = await sandbox();
  await box.configure({ providers: { one: speaker(box, 'one'), two: speaker(box, 'two') }, notify: [HOOK] });
  const messages = await chat(box);
  box.drop({ 'memory/events/export.idea': 'Export invoices' });
  await box.kickoff('run', '--once');
  expect(messages).toEqual([expect.stringMatching(/has a question.*kickoff answer/s)]);
});

test('the cause of a block stays text: it mentions nobody, and no shell sees it', async () => {
  const box = await sandbox();
  const cause = '<!channel> @here <@U1> $(touch made) & more';
  box.write(
    '../record.mjs',
    "import fs from 'fs'; fs.writeFileSync('../told.json', JSON.stringify(process.argv.slice(2)));",
  );
  box.write('../fail.mjs', `console.error(${JSON.stringify(cause)}); process.exit(1);`);
  await box.configure({
    providers: { one: { kind: 'command', command: ['node', box.path('../fail.mjs')] } },
    notify: [HOOK, { command: ['node', box.path('../record.mjs'), '{event}', '{text}'] }],
  });
  const messages = await chat(box);
  await box.try('new', 'Export invoices', '--project', 'billing');
  expect(messages).toEqual([expect.stringContaining('channel&gt;')]);
  expect(messages[0]).not.toMatch(/[<>]|@\w|&lt;[!@#]/);
  expect(JSON.parse(box.read('../told.json'))).toEqual(['blocked', expect.stringContaining('$(touch made) & more')]);
  expect(box.exists('made')).toBe(false);
});

test('a passing failure is tried again, a refusal is not, and the log never shows the URL', async () => {
  const box = await sandbox({ notify: [HOOK] });
  const messages = await chat(box, (count) => [503, 200, 404][count - 1] ?? 200);
  finishResearch(box);
  const retried = await box.try('run', '--once');
  finishResearch(box, 'search');
  const refused = await box.try('run', '--once');
  await box.kickoff('run', '--once');
  expect(messages).toEqual([expect.stringContaining('billing: research finished')]);
  expect(retried.stderr).toMatch(/tried again.*503/);
  expect(refused).toMatchObject({ code: 0, stderr: expect.stringMatching(/not sent.*404/) });
  expect(retried.stderr + refused.stderr).not.toContain(SECRET);
});

test('a webhook that hangs holds up no work, and its messages are sent after a kill', async () => {
  const box = await sandbox({ notify: [HOOK] });
  let asked = 0;
  await chat(box, () => void asked++);
  const daemon = await box.daemon();
  finishResearch(box);
  await until(() => asked > 0);
  finishResearch(box, 'search');
  await until(() => daemon.output().includes('search: finish research'));
  await box.status();
  await daemon.stop('SIGKILL');
  const messages = await chat(box);
  await box.kickoff('run', '--once');
  expect(messages.map((message) => message.split(':')[0])).toEqual(['*billing', '*search']);
});

test('nothing goes to a target that is not trusted yet, and an unset variable is named', async () => {
  const box = await sandbox({ notify: [{ webhookEnv: 'UNSET_URL' }] });
  const messages = await chat(box);
  box.write('daemon.config.yaml', 'notify: [{ webhookEnv: HOOK_URL }]\n');
  finishResearch(box);
  expect((await box.try('run', '--once')).stderr).toContain('UNSET_URL is not set');
  expect(messages).toEqual([]);
});

test.each([
  ['{ command: [sh, -c, "echo {text}"] }', 'run as code'],
  [`{ webhookEnv: "https://chat.example/${SECRET}" }`, 'the name of the environment variable'],
])('the target %s is refused', async (target, cause) => {
  const box = await sandbox();
  box.write('daemon.config.yaml', `notify:\n  - ${target}\n`);
  const { code, stderr } = await box.try('run', '--once');
  expect([code, stderr]).toEqual([1, expect.stringContaining(cause)]);
  expect(stderr).not.toContain(SECRET);
});

test('text cannot become an option or another placeholder', () => {
  const message = { event: 'blocked', subject: 'a', title: '--help', text: '{title} $&' } as const;
  expect(['{title}', '--text={text}'].map((one) => fillArgument(one, message))).toEqual([
    ' --help',
    '--text={title} $&',
  ]);
});
