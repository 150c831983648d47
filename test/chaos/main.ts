import { parseArgs } from 'node:util';
import { play, SCENARIOS } from './campaign.js';
import { Tally } from './trial.js';

const { values, positionals } = parseArgs({
  options: { seed: { type: 'string', default: '1' }, rounds: { type: 'string' } },
  allowPositionals: true,
});
const chosen = Object.entries(SCENARIOS).filter(([name]) => positionals.length === 0 || positionals.includes(name));
if (chosen.length < positionals.length) throw new Error(`The scenarios are ${Object.keys(SCENARIOS).join(', ')}.`);

const tally = new Tally();
for (const [name, scenario] of chosen) {
  for (let round = 0; round < Number(values.rounds ?? scenario.rounds); round++) {
    const failure = await play(scenario, values.seed, round, tally).catch((error: Error) => error.message);
    console.error(`${name}, round ${round + 1}: ${failure ?? 'passed'}`);
    tally.add(failure ? 'rounds failed' : 'rounds passed');
  }
}
const kills = [...tally].filter(([label]) => label.startsWith('SIGKILL'));
tally.add(
  'SIGKILLs in all',
  kills.reduce((sum, [, count]) => sum + count, 0),
);
for (const [label, count] of [...tally].sort()) console.log(`${String(count).padStart(7)}  ${label}`);
process.exitCode = tally.has('rounds failed') ? 1 : 0;
