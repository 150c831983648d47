import { setTimeout as sleep } from 'node:timers/promises';
import type { Sandbox } from '../support/sandbox.js';
import type { Trial } from './trial.js';

const COMMIT = ['locked', 'prepared', 'moved', 'indexed', 'placed', 'done'].map((step) => `commit:${step}`);
const POINTS = ['lock:taken', ...COMMIT, 'job:started', 'turn:recorded', 'turn:recorded', 'job:finished'];
const DISPATCH = ['recorded', 'ran', 'finished'].map((step) => `dispatch:${step}`);
const PUSH = ['push:prepared', 'push:done'];

/** One life of a daemon. It ends at a named step if that comes in time, and else at a random moment. */
async function liveAndDie(trial: Trial, box: Sandbox, points: readonly string[], args?: string[]): Promise<void> {
  const { dice } = trial;
  const point = args || dice.oneIn(2) ? dice.pick(points) : '';
  const nth = point === 'turn:recorded' ? 1 + dice.below(8) : /^(commit|push)/.test(point) ? 1 + dice.below(2) : 1;
  const { finished } = trial.start(box, { KICKOFF_CRASH_AT: `${point}#${nth}` }, args);
  await Promise.race([finished, sleep(point ? 900 : 60 + dice.below(500), undefined, { ref: false })]);
  await trial.kill(box, `at ${point}`);
}

/** A daemon is killed again and again while work keeps arriving, beside the user's staged and unstaged files. */
export async function kills(trial: Trial, lives: number): Promise<void> {
  await trial.alone();
  const { box, dice } = trial;
  await trial.users[0]?.commit();
  await trial.users[0]?.stage();
  for (let life = 0; life < lives; life++) {
    if (life === 0 || dice.oneIn(2)) box.drop(trial.order());
    const [waiting] = trial.awaiting(box);
    if (waiting) await liveAndDie(trial, box, [...DISPATCH, dice.pick(COMMIT)], ['approve', waiting, '--yes']);
    else await liveAndDie(trial, box, POINTS);
  }
}

/** The same for two hosts, with work that is pushed and work that is dropped on one of them. */
export async function killsWithRemote(trial: Trial, lives: number): Promise<void> {
  const origin = await trial.shared(2, { claimSeconds: 60 });
  const { hosts, dice } = trial;
  await trial.users[0]?.stage();
  for (let life = 0; life < lives; life += hosts.length) {
    if (dice.oneIn(2)) origin.push(trial.order());
    else dice.pick(hosts).drop(trial.order());
    await trial.approve();
    await Promise.all(hosts.map((host) => liveAndDie(trial, host, [...POINTS, ...PUSH, ...PUSH, ...DISPATCH])));
  }
}
