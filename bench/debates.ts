import assert from 'node:assert';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { modelServer } from '../test/support/model-server.js';
import { PACKAGE, type Sandbox } from '../test/support/sandbox.js';
import { inTurn, type Row, timed, timeKickoff, timeProcess, timeToCommit } from './measure.js';
import { afterwards, daemonOf, scratch, times } from './repositories.js';

const NAMES = ['one', 'two', 'three'];
const budget = { callsPerDay: 100_000 };

/** Takes one second for each turn. Its answers are the sample speaker's, made on the first call for each role. */
const SPEAKER = `answer="$HOME/answer-$1-$KICKOFF_ROLE"
echo >> "$HOME/calls"
if [ -f "$answer" ]; then cat > /dev/null; sleep "$2"; else node "$3" > "$answer.$$"; cat "$answer.$$" > "$answer"; fi
cat "$answer"
`;

async function withShellSpeakers(seconds: readonly number[], script = SPEAKER): Promise<Sandbox> {
  const box = scratch();
  box.write('../speaker.sh', script);
  const providers = NAMES.map((name, index) => {
    const command = [
      'sh',
      box.path('../speaker.sh'),
      name,
      `${seconds[index]}`,
      join(PACKAGE, 'examples/sample-speaker.mjs'),
    ];
    return [name, { kind: 'command', command }];
  });
  return box.init({ providers: Object.fromEntries(providers), budget });
}

export async function debate(): Promise<Row[]> {
  const box = await withShellSpeakers([1, 1, 1]);
  const { ours } = await inTurn(10, { ours: (n) => timeKickoff(box, 'debate', `Which queue for service ${n}?`) }, 1);
  const work = '`debate`, 3 speakers, 2 rounds and a judge at 1 s: time over 3 s';
  return [{ work, unit: 'ms', ours: ours.map((ms) => ms - 3000), goal: { most: 260 } }];
}

export async function hung(): Promise<Row[]> {
  const box = await withShellSpeakers([1, 1, 1000]);
  const once = async (n: number): Promise<number> => {
    // A provider that timed out cools down, which would make every later run quick.
    box.remove('.git/kickoffd/health');
    let output = '';
    const ms = await timed(async () => {
      output = await box.kickoff('debate', `Which queue for service ${n}?`, '--timeout', '5', '--format', 'json');
    });
    assert.equal(JSON.parse(output).receipt.gate_status, n > 0 ? 'degraded' : 'passed');
    return ms;
  };
  const { ours } = await inTurn(3, { ours: once }, 1);
  return [
    {
      work: 'The same with one speaker hung and `--timeout 5`: degraded verdict',
      unit: 'ms',
      ours,
      goal: { most: 7500 },
    },
  ];
}

export async function review(): Promise<Row[]> {
  // Speakers who never agree hold all three rounds.
  const box = await withShellSpeakers([1, 1, 1], SPEAKER.replace('"$3"', `"$3" | sed 's/"agree"/"disagree"/g'`));
  const topics = [
    'Queue or table',
    'Monolith split',
    'Cache eviction',
    'Mobile framework',
    'Search engine',
    'Billing vendor',
  ];
  let turns = 0;
  const contenders = {
    async ours(n: number): Promise<number> {
      box.write('../home/calls');
      const ms = await timeKickoff(box, 'review', topics[n] as string);
      turns = box.read('../home/calls').length;
      return ms;
    },
    theirs: () => timeProcess(box, 'sh', '-c', 'sleep 1;'.repeat(turns)),
  };
  const { ours, theirs } = await inTurn(5, contenders, 1);
  const baseline = { name: `its ${turns} turns one after another`, values: theirs };
  return [{ work: '`review`, 3 speakers at 1 s', unit: 'ms', ours, baseline, goal: { most: 0.45 } }];
}

export async function many(): Promise<Row[]> {
  const server = await modelServer(1000);
  afterwards(server.close);
  const providers = Object.fromEntries(NAMES.map((name) => [name, server.provider(name, { concurrency: 200 })]));
  const box = await scratch().init({ providers, budget });
  await daemonOf(box);
  let total = 0;
  const hold = async (count: number): Promise<number> => {
    await sleep(500);
    const runs = times(count, () => `debate-${++total}`);
    const state = (run: string): string =>
      JSON.stringify({ version: 1, kind: 'debate', topic: `Which queue for ${run}?`, created_at: new Date() });
    const drop = (): void =>
      box.drop(Object.fromEntries(runs.map((run) => [`.autopus/runs/${run}/state.json`, state(run)])));
    const recorded = (): number => box.git('log', '--format=%B').match(/Transition: record the debate/g)?.length ?? 0;
    return timeToCommit(box.path('.git'), drop, () => recorded() === total);
  };
  const { ours, theirs } = await inTurn(5, { ours: () => hold(50), theirs: () => hold(1) }, 1);
  return [
    {
      work: '50 debates at once, HTTP at 1 s',
      unit: 'ms',
      ours,
      baseline: { name: 'one debate', values: theirs },
      goal: { most: 1.5 },
    },
  ];
}
