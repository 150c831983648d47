import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { callsOf, origin, speaker } from '../support/fixtures.js';
import { request, wholeKickoff } from '../support/papers.js';
import type { Origin } from '../support/remote.js';
import { type Sandbox, until } from '../support/sandbox.js';

const researching = (person: Sandbox, more: object = {}): object => ({
  providers: { one: speaker(person) },
  kickoff: { phases: { meeting: 'manual' } },
  ...more,
});
const requests = (count: number): Record<string, string> =>
  Object.assign({}, ...Array.from({ length: count }, (_, index) => request(`p${index}`, `Topic number ${index}.`)));
const researched = (remote: Origin): number => remote.files('memory/research').length - 1;

/** The person has committed an approval, which nothing has acted on. Each dispatch adds an x to `../ran`. */
async function approvedUnpushed(): Promise<Origin> {
  const remote = await origin((person) => {
    person.write(
      '../dispatch.cjs',
      `require('fs').appendFileSync(${JSON.stringify(person.path('../ran'))}, 'x'); setTimeout(() => {}, 1500)`,
    );
    return { dispatch: { command: ['node', person.path('../dispatch.cjs')] } };
  });
  const { person } = remote;
  remote.push(wholeKickoff('search'));
  await person.kickoff('run', '--once');
  await person.kickoff('pause');
  await person.kickoff('approve', 'search', '--yes');
  person.git('rm', '-q', 'memory/events/daemon.paused');
  person.git('add', '.');
  person.git('commit', '-qm', 'Approve');
  return remote;
}

describe('several hosts', () => {
  it('spread the jobs, run each once, and push nothing when idle', async () => {
    const remote = await origin(researching, { jobsPerHost: 2 });
    const hosts = await Promise.all([remote.host(), remote.host(), remote.host()]);
    const daemons = await Promise.all(hosts.map((host) => host.daemon()));
    remote.person.write('../hold-researcher');
    remote.push(requests(9));
    await until(() => callsOf(remote.person).length === 6);
    expect(daemons.map((daemon) => daemon.output().match(/research: started/g)?.length)).toEqual([2, 2, 2]);
    const { projects } = await (hosts[0] as Sandbox).status();
    expect(projects.filter(({ waiting_for }) => waiting_for.includes(', at '))).not.toEqual([]);
    remote.person.remove('../hold-researcher');
    await until(() => researched(remote) === 9 && hosts.every((host) => host.head() === remote.tip));
    await until(() => remote.git('show', 'refs/kickoffd/board:board.json').includes('"claims": {}'));
    await sleep(1000);
    const refs = remote.git('show-ref');
    await sleep(1500);
    expect([remote.git('show-ref'), callsOf(remote.person).length]).toEqual([refs, 9]);
  });

  it("renew a living host's claim and take over a dead one's", async () => {
    const remote = await origin(researching, { claimSeconds: 4 });
    const [first, second] = await Promise.all([remote.host(), remote.host()]);
    remote.person.write('../hold-researcher');
    remote.push(requests(1));
    const doomed = await first.daemon();
    await until(() => callsOf(remote.person).length === 1);
    await second.daemon();
    await sleep(6000);
    expect(callsOf(remote.person)).toHaveLength(1);
    doomed.child.kill('SIGKILL');
    remote.person.remove('../hold-researcher');
    await until(() => researched(remote) === 1);
    expect(callsOf(remote.person)).toHaveLength(2);
  });

  it('dispatch once when they decide in the same millisecond', async () => {
    const remote = await approvedUnpushed();
    remote.person.git('push', '-q');
    const hosts = await Promise.all([remote.host(), remote.host()]);
    // Both have made their commit before either push is through.
    remote.hook('pre-receive', 'sleep 1');
    const frozen = `Date = class extends Date { constructor(time = ${Date.now()}) { super(time); } };`;
    remote.person.write('../frozen.cjs', frozen);
    const env = { NODE_OPTIONS: `--require ${remote.person.path('../frozen.cjs')}` };
    await Promise.all(hosts.map((host) => host.launch(['run', '--once'], { env }).finished));
    expect(remote.person.read('../ran')).toBe('x');
  });

  it('dispatch once, even from a shallow clone after the dispatch was reverted', async () => {
    const remote = await approvedUnpushed();
    const { person } = remote;
    const hosts = await Promise.all([remote.host(), remote.host(), remote.host()]);
    const approved = person.head();
    const daemons = await Promise.all(hosts.map((host) => host.daemon()));
    person.git('push', '-q');
    await until(() => remote.git('log', '-1', '--format=%s').includes('record the dispatch'));
    await Promise.all(daemons.map((daemon) => daemon.stop()));
    expect(remote.git('show', 'main:memory/kickoff/search/kickoff-state.json')).toContain('"status": "dispatched"');
    person.git('pull', '-q');
    person.git('revert', '--no-edit', `${approved}..`);
    person.git('push', '-q');
    const runner = await remote.host(['--depth=1']);
    await runner.try('run', '--once');
    expect([person.read('../ran'), (await runner.project('search')).problems[0]?.code]).toEqual([
      'x',
      'dispatch_unknown',
    ]);
  });

  it("hold to the day's budget on runners that keep nothing", async () => {
    const remote = await origin((person) => researching(person, { budget: { callsPerDay: 5 } }));
    for (const round of [0, 1, 2]) {
      remote.push({ ...request(`a${round}`), ...request(`b${round}`), ...request(`c${round}`) });
      await (await remote.host(['--depth=1'])).kickoff('run', '--once');
    }
    expect([callsOf(remote.person).length, researched(remote)]).toEqual([5, 5]);
  });
});
