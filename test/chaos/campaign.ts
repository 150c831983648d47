import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { audit } from './audit.js';
import { Dice } from './dice.js';
import { badProviders, burst, busyUser, fullDisk, readOnlyFolder, vanishingRemote } from './faults.js';
import { kills, killsWithRemote } from './kills.js';
import { type Tally, Trial } from './trial.js';

export interface Scenario {
  readonly inflict: (trial: Trial, size: number, round: number) => Promise<void>;
  readonly size: number;
  readonly rounds: number;
}

export const SCENARIOS = {
  kills: { inflict: kills, size: 40, rounds: 20 },
  hosts: { inflict: killsWithRemote, size: 40, rounds: 10 },
  user: { inflict: busyUser, size: 60, rounds: 10 },
  disk: { inflict: fullDisk, size: 10, rounds: 4 },
  readonly: { inflict: readOnlyFolder, size: 15, rounds: 3 },
  burst: { inflict: burst, size: 20_000, rounds: 1 },
  remote: { inflict: vanishingRemote, size: 10, rounds: 3 },
  providers: { inflict: badProviders, size: 3, rounds: 6 },
} satisfies Record<string, Scenario>;

/** Inflicts a scenario's faults on a fresh repository, lets it recover, and audits it. A failure keeps the evidence. */
export async function play({ inflict, size }: Scenario, seed: string, round: number, tally: Tally): Promise<void> {
  const trial = await Trial.open(new Dice(`${seed} ${inflict.name} ${round}`), tally);
  try {
    await inflict(trial, size, round);
    await trial.settle();
    audit(trial);
  } catch (error) {
    const folder = fs.mkdtempSync(join(tmpdir(), 'kickoffd-chaos-'));
    trial.preserve(folder);
    throw new Error(`${error}\nThe repositories are in ${folder}`, { cause: error });
  } finally {
    await trial.dispose();
  }
}
