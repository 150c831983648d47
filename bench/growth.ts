import assert from 'node:assert';
import { execFileSync } from 'node:child_process';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Kickoff } from '../src/index.js';
import { modelServer } from '../test/support/model-server.js';
import { PLAN, wholeKickoff } from '../test/support/papers.js';
import { COMMAND, type Sandbox } from '../test/support/sandbox.js';
import { type Served, serve } from '../test/web/served.js';
import { inTurn, type Row, timed } from './measure.js';
import { afterwards, populated, projectName, times } from './repositories.js';

interface Site {
  readonly box: Sandbox;
  readonly page: Served;
  tool(name: string, input?: object): Promise<Record<string, unknown>>;
}

const ROUNDS = 5;
const TOPICS = ['Queue or table', 'Monolith split', 'Cache eviction', 'Mobile framework', 'Search engine'];

function addHistory(box: Sandbox, commits: number): void {
  const commit = (number: number): string => {
    const message = `kickoff: pause\n\nKickoff-Project: ${projectName(number % 100)}\nKickoff-Transition: pause\n`;
    const head = `commit refs/heads/main\ncommitter t <t@example.com> ${1e9 + number} +0000\n`;
    const file = `M 100644 inline src/file-${number % 50}.js\ndata <<END\n${number}\nEND\n`;
    return `${head}data ${message.length}\n${message}${number === 0 ? `from ${box.head()}\n` : ''}${file}`;
  };
  execFileSync('git', ['fast-import', '--quiet'], {
    cwd: box.root,
    env: box.env,
    input: times(commits, commit).join(''),
  });
  box.git('reset', '-q', '--hard');
}

/** At size 1: 100 open projects, 1,000 commits, 100 brainstorms, and plans of 20 kB that wait for approval. */
async function siteOf(size: number, providers: object): Promise<Site> {
  const kickoff = { phases: { research: 'manual', meeting: 'manual', documents: 'manual' } };
  const config = { providers, kickoff, review: { enabled: false }, budget: { callsPerDay: 10_000 } };
  const box = await populated(100 * size, 0, config);
  const prose = times(
    250 * size,
    (line) => `- Requirement ${line}: a reader finds an article by a word in its title, at once.\n`,
  );
  for (const name of times(2 * ROUNDS, (number) => `ready-${number}`))
    box.drop({ ...wholeKickoff(name), [`memory/plans/${name}/plan.md`]: `${PLAN}\n## Details\n\n${prose.join('')}` });
  for (const number of times(100 * size, (index) => index + 1))
    box.drop({
      [`.autopus/brainstorms/BS-${`${number}`.padStart(3, '0')}.md`]: `# Idea ${number}\n\n## Recommendation\n\nDo it.\n`,
    });
  await box.kickoff('run', '--once');
  box.git('add', '.');
  box.git('commit', '-qm', 'Add brainstorms');
  addHistory(box, 1000 * size);
  const client = new Client({ name: 'bench', version: '1.0.0' });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [COMMAND, 'mcp'], cwd: box.root, env: box.env }),
  );
  afterwards(() => client.close());
  const tool: Site['tool'] = async (name, input = {}) => {
    const result = await client.callTool({ name, arguments: { ...input } });
    assert(!result.isError, JSON.stringify(result.content));
    return result.structuredContent as Record<string, unknown>;
  };
  return { box, page: await serve(box), tool };
}

async function ask({ page }: Site, path: string, body?: object): Promise<void> {
  assert.equal((await page.ask(path, body)).status, 200);
}

async function deliberate({ tool }: Site, round: number): Promise<void> {
  await tool('deliberation_speaker_candidates');
  const { session_id } = await tool('deliberation_start', {
    topic: `Vendor number ${round} ${'xyzuv'[round]?.repeat(9)}`,
  });
  for (const step of ['route_turn', 'run_until_blocked', 'synthesize', 'history', 'status'])
    await tool(`deliberation_${step}`, { session_id });
}

const WORK: Record<string, (site: Site, round: number) => Promise<unknown>> = {
  '`new`': ({ box }, n) => box.kickoff('new', `Fresh ${n}`),
  '`done`': ({ box }, n) => box.kickoff('done', projectName(n), '0'),
  '`pause`': ({ box }, n) => box.kickoff('pause', projectName(n)),
  '`redo`': ({ box }, n) => box.kickoff('redo', projectName(n), '--phase', '0'),
  '`run --once`, nothing to do': ({ box }) => box.kickoff('run', '--once'),
  '`log`': ({ box }) => box.kickoff('log'),
  '`log -n 20`': ({ box }) => box.kickoff('log', '-n', '20'),
  '`doctor`': ({ box }) => box.kickoff('doctor'),
  '`review --check`': ({ box }) => box.kickoff('review', '--check', 'memory/plans/ready-0/plan.md'),
  '`debate`': ({ box }, n) => box.kickoff('debate', `Question ${n}?`),
  '`review`': ({ box }, n) => box.kickoff('review', TOPICS[n] as string),
  '`idea --auto`': ({ box }, n) => box.kickoff('idea', `Alerts of kind ${n}`, '--auto', '--project', `alerts-${n}`),
  '`plan`': ({ box }, n) => box.kickoff('plan', '--from-idea', `BS-00${n + 1}`),
  'Page: a project': (site, n) => ask(site, `/api/detail?name=ready-${n}`),
  'Page: a plan': (site, n) => ask(site, `/api/file?path=memory/plans/ready-${n}/plan.md`),
  'Page: an approval': (site, n) => ask(site, '/api/ballot', { name: `ready-${n}` }),
  'Page: `/metrics`': (site) => ask(site, '/metrics'),
  '`approve`': ({ box }, n) => box.kickoff('approve', `ready-${n}`, '--yes'),
  '`reject`': ({ box }, n) => box.kickoff('reject', `ready-${ROUNDS + n}`, '--reason', 'Too long', '--yes'),
  'MCP: `kickoff_status`': ({ tool }) => tool('kickoff_status'),
  'MCP: `kickoff_start`': ({ tool }, n) => tool('kickoff_start', { topic: `Started ${n}` }),
  'MCP: `kickoff_finish_phase`': ({ tool }, n) =>
    tool('kickoff_finish_phase', { project: projectName(10 + n), phase: 0 }),
  'MCP: a deliberation, seven tools': deliberate,
  async 'Library: `status`'({ box }) {
    process.env.KICKOFF_HOME = box.path('../home/.config/kickoffd');
    await ((await Kickoff.open(box.root)) as Kickoff).status();
  },
};

/** Each piece of work in a usual repository, and in one with ten times as much of everything. Speakers answer at once. */
export async function growth(): Promise<Row[]> {
  const server = await modelServer(0);
  afterwards(server.close);
  const providers = Object.fromEntries(['one', 'two', 'three'].map((name) => [name, server.provider(name)]));
  const [small, large] = [await siteOf(1, providers), await siteOf(10, providers)];
  const rows: Row[] = [];
  for (const [work, act] of Object.entries(WORK)) {
    const on = (site: Site) => (round: number) => timed(() => act(site, round));
    const { usual, ours } = await inTurn(ROUNDS, { usual: on(small), ours: on(large) });
    rows.push({
      work: `${work}, ten times the size`,
      unit: 'ms',
      ours,
      baseline: { name: 'usual size', values: usual },
      goal: { most: 10 },
    });
  }
  return rows;
}
