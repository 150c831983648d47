import { expect, it, onTestFinished } from 'vitest';
import { readTrailers } from '../../src/engine/message.js';
import { Dice } from '../chaos/dice.js';
import { Tally, Trial } from '../chaos/trial.js';
import { type Sandbox, until } from '../support/sandbox.js';

async function team(hosts: number, git?: object): Promise<Trial> {
  const trial = await Trial.open(new Dice('numbers'), new Tally());
  onTestFinished(() => trial.dispose());
  await trial.shared(hosts, git);
  return trial;
}

const transitions = ({ box }: Trial, name: string): string[] =>
  readTrailers(box.git('log', '--format=%B')).flatMap(({ transition }) =>
    transition.startsWith(name) ? transition : [],
  );

it('runs 30 pushed ideas once each on three hosts, one killed mid-debate', { timeout: 240_000 }, async () => {
  const trial = await team(3, { claimSeconds: 6 });
  const [, , victim] = trial.hosts as [Sandbox, Sandbox, Sandbox];
  for (const host of trial.hosts.slice(0, 2)) trial.start(host);
  const doomed = trial.start(victim);
  doomed.child.stderr?.on('data', () => /debater_r1: answered/.test(doomed.output()) && doomed.child.kill('SIGKILL'));
  await until(() => doomed.output().includes('watching'));
  trial.origin?.push(Object.assign({}, ...Array.from({ length: 30 }, () => trial.order('idea'))));
  expect((await doomed.finished).signal).toBe('SIGKILL');
  await trial.kill(victim, 'mid-debate');
  trial.hosts.pop();
  await trial.settle();

  const numbers = Array.from({ length: 30 }, (_, index) => `BS-${String(index + 1).padStart(3, '0')}`);
  expect(trial.origin?.files('.autopus/brainstorms')).toEqual(numbers.map((id) => `.autopus/brainstorms/${id}.md`));
  expect(transitions(trial, 'save ').sort()).toEqual(numbers.map((id) => `save ${id}`));
  expect(transitions(trial, 'take in the idea')).toHaveLength(30);
  // Only the dead host's turns are in no living journal, so only those can have been asked again.
  const repaid = new Set(trial.payments.repaid().map((turn) => turn.split(' ')[0]));
  expect([...repaid].filter((run) => !victim.exists(`.git/kickoffd/turns/${run}`))).toEqual([]);
});

it('gives an idea and a review that began offline their places beside those made meanwhile', async () => {
  const trial = await team(2);
  const [online, offline] = trial.hosts as [Sandbox, Sandbox];
  await offline.kickoff('run', '--once');
  offline.git('remote', 'set-url', 'origin', `${trial.origin?.url}.gone`);
  for (const host of [offline, online]) {
    host.drop({ ...trial.order('idea'), ...trial.order('review') });
    await host.try('run', '--once');
  }
  expect(offline.exists('.autopus/brainstorms')).toBe(false);
  offline.git('remote', 'set-url', 'origin', `${trial.origin?.url}`);
  await trial.settle();
  expect(transitions(trial, 'save ').sort()).toEqual(['save BS-001', 'save BS-002']);
  expect(JSON.parse(online.read('memory/specs/review-ledger.json')).recent).toHaveLength(2);
  expect(trial.payments.repaid()).toEqual([]);
});

it('leaves a pushed review to the other hosts while offline, also after a review of its own', async () => {
  const trial = await team(2);
  const [online, offline] = trial.hosts as [Sandbox, Sandbox];
  offline.drop(trial.order('review'));
  trial.origin?.push(trial.order('review'));
  offline.git('pull', '-q');
  offline.git('remote', 'set-url', 'origin', `${trial.origin?.url}.gone`);
  for (const host of [offline, online]) await host.try('run', '--once');
  offline.git('remote', 'set-url', 'origin', `${trial.origin?.url}`);
  expect(offline.exists('memory/events/review1.review')).toBe(true);
  await trial.settle();
  expect(transitions(trial, 'record the review')).toHaveLength(2);
});
