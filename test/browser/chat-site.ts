import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { until } from '../support/sandbox.js';

/** Like the common chat pages: an editable box, an answer that streams in with a pause, and a code block's toolbar. */
const PAGE = `<!doctype html><meta charset="utf-8"><title>Chat</title>
<div class="bot">How can I help?</div><main></main>
<div id="box" contenteditable style="min-height:2em;white-space:pre-wrap"></div>
<button id="send">Send</button><button id="stop" hidden>Stop</button>
<script>
const [main, box, send, stop] = ['main', '#box', '#send', '#stop'].map((s) => document.querySelector(s));
const add = (parent, tag, fields) => parent.appendChild(Object.assign(document.createElement(tag), fields));
async function submit() {
  const body = box.innerText;
  add(main, 'div', { className: 'user', textContent: body });
  stop.hidden = false;
  const answer = await (await fetch('/ask', { method: 'POST', body })).text();
  let target = add(main, 'div', { className: 'bot' });
  if (answer.startsWith('{')) {
    const block = add(target, 'pre', {});
    add(block, 'div', { textContent: 'json Copy' });
    target = add(block, 'code', {});
  }
  target.textContent = answer.slice(0, 5);
  setTimeout(() => { target.textContent = answer; stop.hidden = true; }, Number(location.hash.slice(1)));
}
send.onclick = submit;
box.onkeydown = (event) => { if (event.key === 'Enter') { event.preventDefault(); submit(); } };
</script>`;

export interface ChatSite {
  readonly url: string;
  readonly prompts: string[];
  /** Nothing leaves the question unanswered. */
  answer(prompt: string): string | undefined;
  close(): void;
}

/** `/` is the chat; `/locked` sends the visitor on to the same page at another origin, as a login does. */
export async function serveChat(): Promise<ChatSite> {
  const server = createServer(async (request, response) => {
    if (request.url === '/locked')
      return response.writeHead(302, { location: site.url.replace('127.0.0.1', 'localhost') }).end();
    if (request.url !== '/ask') return response.writeHead(200, { 'content-type': 'text/html' }).end(PAGE);
    const prompt = await text(request);
    site.prompts.push(prompt);
    const answer = site.answer(prompt);
    return answer === undefined ? undefined : response.end(answer);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const site: ChatSite = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    prompts: [],
    answer: () => 'Hello.',
    close: () => server.close().closeAllConnections(),
  };
  return site;
}

export interface UsersBrowser {
  readonly cdpUrl: string;
  /** The addresses of its tabs. */
  tabs(): Promise<string[]>;
  close(): Promise<void>;
}

/** Chromium as a user would start it, with a profile of its own and one tab open. */
export async function startChromium(page: string): Promise<UsersBrowser> {
  const program = (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, 'chromium'))
    .find(fs.existsSync);
  if (!program) throw new Error('These tests need chromium on the PATH.');
  const home = fs.mkdtempSync(join(tmpdir(), 'kickoffd-chromium-'));
  const flags = ['--headless', '--no-sandbox', '--disable-gpu', '--disable-dev-shm-usage', '--no-first-run'];
  const offline = [
    '--disable-background-networking',
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
  ];
  const child = spawn(program, [...flags, ...offline, `--user-data-dir=${home}`, '--remote-debugging-port=0', page], {
    env: { HOME: home, PATH: '/usr/bin:/bin' },
    stdio: 'ignore',
    detached: true,
  });
  const file = join(home, 'DevToolsActivePort');
  const port = await until(() => fs.existsSync(file) && fs.readFileSync(file, 'utf8').split('\n')[0], 'Chromium');
  const cdpUrl = `http://127.0.0.1:${port}`;
  return {
    cdpUrl,
    async tabs() {
      const targets = (await (await fetch(`${cdpUrl}/json/list`)).json()) as { type: string; url: string }[];
      return targets.filter(({ type }) => type === 'page').map(({ url }) => url);
    },
    async close() {
      process.kill(-(child.pid as number), 'SIGKILL');
      await once(child, 'exit');
      fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
