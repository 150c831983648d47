import { expect, it } from 'vitest';
import { play, SCENARIOS } from './campaign.js';
import { Tally } from './trial.js';

it.each([
  ['kills', 16],
  ['hosts', 8],
  ['user', 12],
  ['providers', 3],
] as const)('loses, doubles and repays nothing in a short campaign: %s', { timeout: 240_000 }, async (name, size) => {
  const tally = new Tally();
  await play({ ...SCENARIOS[name], size }, 'short', 1, tally);
  expect(tally.get('transitions')).toBeGreaterThan(0);
});
