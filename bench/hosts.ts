import assert from 'node:assert';
import { setTimeout as sleep } from 'node:timers/promises';
import { modelServer } from '../test/support/model-server.js';
import { markers, request, research } from '../test/support/papers.js';
import { Origin } from '../test/support/remote.js';
import { inTurn, moved, type Row } from './measure.js';
import { afterwards, clearAway, daemonOf, projectName, times } from './repositories.js';

async function team(hosts: number, config?: object, git?: object): Promise<Origin> {
  const origin = new Origin();
  afterwards(() => origin.dispose());
  await origin.init(config, { pollSeconds: 30, ...git });
  for (let number = 0; number < hosts; number++) {
    const host = await origin.host();
    await host.kickoff('hook', 'install');
    await daemonOf(host);
  }
  return origin;
}

/** From the start of the person's `git push` to the move of the remote's branch after which `isDone` holds. */
async function pushed(origin: Origin, files: Record<string, string>, isDone: () => boolean): Promise<number> {
  const { person } = origin;
  await sleep(500);
  person.git('pull', '-q');
  person.drop(files);
  person.git('add', '.');
  person.git('commit', '-qm', 'Add files');
  const end = moved(origin.url, isDone);
  const start = performance.now();
  person.git('push', '-q');
  return (await end) - start;
}

export async function push(): Promise<Row[]> {
  const origin = await team(1);
  const once = (number: number): Promise<number> => {
    const name = projectName(number);
    const files = { ...request(name), ...research(name), ...markers(name, 0) };
    return pushed(origin, files, () => origin.has(`memory/kickoff/${name}`));
  };
  return [
    {
      work: 'Push to result commit on the remote, with the hook',
      unit: 'ms',
      ...(await inTurn(20, { ours: once }, 2)),
    },
  ];
}

const JOBS = 24;

export async function hosts(): Promise<Row[]> {
  const rate = async (count: number): Promise<number> => {
    const server = await modelServer(5000);
    afterwards(server.close);
    const config = { providers: { one: server.provider('one') }, kickoff: { phases: { meeting: 'manual' } } };
    const origin = await team(count, config, { jobsPerHost: 2 });
    const files = Object.assign({}, ...times(JOBS, (number) => request(projectName(number))));
    const ms = await pushed(origin, files, () => origin.files('memory/research').length > JOBS);
    assert.equal(server.calls.length, JOBS);
    await clearAway();
    return (JOBS * 60_000) / ms;
  };
  const { one, two, four } = await inTurn(1, { one: () => rate(1), two: () => rate(2), four: () => rate(4) });
  const baseline = { name: '1 host', values: one };
  return [
    { work: 'Throughput, 2 hosts, 5 s speakers', unit: 'jobs/min', ours: two, baseline },
    { work: 'Throughput, 4 hosts, 5 s speakers', unit: 'jobs/min', ours: four, baseline, goal: { least: 3 } },
  ];
}
