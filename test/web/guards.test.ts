import fs from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { wholeKickoff } from '../support/papers.js';
import { Sandbox } from '../support/sandbox.js';
import { type Served, serve } from './served.js';

const box = new Sandbox();
const SECRET = 'not for the page';
const READS = ['/api/live', '/api/detail?name=search', '/api/file?path=memory/research/search.md', '/api/debate?run=x'];
const PAUSE = { do: 'pause' };
let page: Served;

afterAll(() => box.dispose());
beforeAll(async () => {
  await box.init();
  box.drop(wholeKickoff('search'));
  await box.kickoff('run', '--once');
  page = await serve(box);
});

test('the address is all that is on standard output, and it is on the loopback interface', async () => {
  const other = await serve(box);
  const { code, stdout } = await other.running.stop();
  expect([code, stdout]).toEqual([0, `${other.address}\n`]);
  expect(other.address).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/#token=[\w-]{32}$/);
  expect(other.token).not.toBe(page.token);
});

test('a port that is taken is named, with the remedy', async () => {
  const { port } = new URL(page.origin);
  const { code, stderr } = await box.try('ui', '--port', port);
  expect(code).toBe(1);
  expect(stderr).toContain(`Port ${port} cannot be used`);
});

test('nothing is read or done without the token in its header', async () => {
  for (const authorization of ['', 'Bearer wrong', page.token]) {
    const headers = { authorization, cookie: `token=${page.token}` };
    for (const path of [...READS, `/api/live?token=${page.token}`])
      expect((await page.ask(path, undefined, headers)).status, path).toBe(401);
    for (const route of ['command', 'ballot', 'decision'])
      expect((await page.ask(`/api/${route}`, PAUSE, headers)).status, route).toBe(401);
  }
  expect(box.git('status', '--porcelain')).toBe('');
});

test.each<Record<string, string>>([
  { host: 'example.test' },
  { host: '127.0.0.1.example.test' },
  { host: 'localhost.example.test:80' },
  { origin: 'http://example.test' },
  { origin: 'http://127.0.0.1:1' },
  { origin: 'null' },
])('a request with %o is refused even with the token', async (headers) => {
  for (const path of ['/', '/healthz', '/metrics', ...READS])
    expect((await page.ask(path, undefined, headers)).status, path).toBe(403);
  expect((await page.ask('/api/command', PAUSE, headers)).status).toBe(403);
  expect(box.git('status', '--porcelain')).toBe('');
});

test('every answer forbids inline script, other origins and framing', async () => {
  for (const path of ['/', '/page.js', '/diagram.js', '/nowhere', '/api/detail?name=search', '/api/file']) {
    const { headers } = await page.ask(path);
    expect(headers['content-security-policy'], path).toMatch(/default-src 'none'.*frame-ancestors 'none'/);
    expect(headers['content-security-policy']).not.toMatch(/unsafe|\*|https?:/);
    expect(headers['access-control-allow-origin']).toBeUndefined();
  }
});

test('no file outside the watched trees is served, however it is asked for', async () => {
  const outside = join(box.base, 'outside.md');
  for (const path of [outside, 'notes.md', 'memory-old/notes.md', 'memory/.env']) box.write(path, SECRET);
  fs.symlinkSync(outside, box.path('memory/link.md'));
  fs.symlinkSync(box.base, box.path('memory/folder'));
  const paths = [
    ...[outside, '../outside.md', 'notes.md', 'memory-old/notes.md', 'memory/.env', '.git/config'],
    ...['memory/../notes.md', 'memory\\..\\notes.md', 'memory/%2e%2e/notes.md', 'memory/\0', 'memory/plans', ''],
    ...['memory/link.md', 'memory/folder/outside.md', `memory/${'x'.repeat(3000)}.md`],
  ];
  const asked = paths.map((path) => `/api/file?path=${encodeURIComponent(path)}`);
  for (const path of [...asked, '/api/debate?run=../../..', '/../package.json', '/memory/research/search.md']) {
    const { status = 0, body } = await page.ask(path);
    expect(Math.floor(status / 100), path).toBe(4);
    expect(JSON.stringify(body)).not.toContain(SECRET);
  }
  expect((await page.ask('/api/file?path=memory/research/search.md')).body.html).toContain('forty times');
});

test('a file is shown as people save it: in UTF-16, with CRLF, under a decomposed name', async () => {
  box.write('memory/결제.md'.normalize('NFD'), Buffer.from('\ufeff# 결제\r\n', 'utf16le'));
  const { body } = await page.ask(`/api/file?path=${encodeURIComponent('memory/결제.md')}`);
  fs.rmSync(box.path('memory/결제.md'.normalize('NFD')));
  expect(body.html).toBe('<h1 data-line="1">결제</h1>\n');
});

test('a malformed or oversized request is refused with its cause', async () => {
  const head = box.head();
  for (const body of ['{', '[]', { do: 'approve', name: 'search' }, { do: 'kickoff', topic: ' ' }])
    expect(await page.ask('/api/command', body)).toMatchObject({ status: 400, body: { problem: { code: 'usage' } } });
  expect((await page.ask('/api/command', '', { 'content-length': String(2 ** 21) })).status).toBe(413);
  expect((await page.ask('/api/decision', { name: 'search', decision: 'approve' })).status).toBe(400);
  expect(box.head()).toBe(head);
});

test('a receipt that was damaged by hand gives a problem that names it', async () => {
  box.write('.autopus/runs/debate-x/receipt.json', '{"schema": "orchestration_run_receipt.v2"}');
  const { problem } = (await page.ask('/api/debate?run=debate-x')).body;
  expect(problem).toMatchObject({ code: 'invalid_receipt', path: '.autopus/runs/debate-x/receipt.json' });
});

test('health and metrics need no token, and name no project', async () => {
  const anonymous = { authorization: '' };
  expect((await page.ask('/healthz', undefined, anonymous)).body).toEqual({ ok: true, daemon: false, paused: false });
  const { body } = await page.ask('/metrics', undefined, anonymous);
  expect(body).toContain('kickoff_projects{state="approval"} 1\n');
  expect(body).not.toContain('search');
  for (const line of body.trimEnd().split('\n'))
    expect(line).toMatch(/^(# (HELP|TYPE) kickoff_\w+ .+|kickoff_\w+(\{state="\w+"\})? [\d.]+)$/);
});
