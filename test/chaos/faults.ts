import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Running, Sandbox, until } from '../support/sandbox.js';
import type { Trial } from './trial.js';

async function watching(trial: Trial, box = trial.box): Promise<Running> {
  const daemon = trial.start(box);
  await until(() => daemon.output().includes('watching'));
  return daemon;
}

export async function busyUser(trial: Trial, steps: number): Promise<void> {
  await trial.alone();
  await watching(trial);
  for (let step = 0; step < steps; step++) {
    if (step % 2 === 0) trial.box.drop(trial.order());
    const move = trial.dice.pick(['stage', 'commit', 'commit', 'branch', 'rebase'] as const);
    await trial.users[0]?.[move]();
    trial.tally.add(`user's moves: ${move}`);
  }
}

export async function fullDisk(trial: Trial, times: number): Promise<void> {
  const box = new Sandbox();
  box.root = join(box.base, 'disk');
  fs.mkdirSync(box.root);
  trial.mount(box.root, '-t', 'tmpfs', '-o', 'size=32m', 'tmpfs');
  box.git('init', '-q');
  await trial.alone(box);
  await trial.users[0]?.stage();
  await watching(trial);
  const { dice } = trial;
  const ballast = box.path('.git/ballast');
  for (let time = 0; time < times; time++) {
    box.drop(trial.order());
    await sleep(dice.below(150));
    assert.throws(() => fs.writeFileSync(ballast, Buffer.alloc(32 * 2 ** 20)), { code: 'ENOSPC' });
    // Page by page, so that each write in a commit gets its turn to be the one that fails.
    for (let step = dice.below(12); step >= 0; step--) {
      await sleep(dice.below(300));
      fs.truncateSync(ballast, fs.statSync(ballast).size - 4096 * dice.below(6));
    }
    fs.rmSync(ballast);
    trial.tally.add('full disks');
    if (dice.oneIn(2)) await trial.approve();
  }
}

export async function readOnlyFolder(trial: Trial, times: number): Promise<void> {
  await trial.alone();
  const { box, dice } = trial;
  await trial.users[0]?.stage();
  await watching(trial);
  const ours = ['kickoff', 'plans', 'research', 'meetings', 'events', 'events/archive'].map((name) => `memory/${name}`);
  for (let time = 0; time < times; time++) {
    const folder = box.path(dice.pick([...ours, '.git/objects', '.git/refs', '.git/kickoffd', '.git', '.']));
    box.drop(trial.order());
    await sleep(dice.below(100));
    // A mount, since permissions do not stop root.
    const unmount = trial.mount(folder, '--bind', folder);
    // The kernel refuses while the daemon has a file there open for writing.
    await until(() => spawnSync('mount', ['-o', 'remount,bind,ro', folder]).status === 0);
    await sleep(200 + dice.below(800));
    unmount();
    trial.tally.add('read-only folders');
  }
}

export async function burst(trial: Trial, files: number): Promise<void> {
  await trial.alone();
  const { child } = await watching(trial);
  const queue = Number(fs.readFileSync('/proc/sys/fs/inotify/max_queued_events', 'utf8'));
  assert.ok(files > queue, "The burst must overflow the kernel's queue");
  trial.box.write('.git/info/exclude', '*.noise\n');
  // A stopped process reads no notification, so all those past the queue's length are certainly lost.
  child.kill('SIGSTOP');
  for (let file = 0; file < files; file++) {
    trial.box.write(`memory/events/${file}.noise`);
    if (file % 1000 === 999) trial.box.drop(trial.order());
  }
  child.kill('SIGCONT');
  trial.tally.add('files in bursts', files);
}

export async function vanishingRemote(trial: Trial, times: number): Promise<void> {
  const origin = await trial.shared(2, { claimSeconds: 60 });
  const { hosts, dice } = trial;
  await Promise.all(hosts.map((host) => watching(trial, host)));
  // The hosts go through a link, so that the server's own processes keep their folder.
  const link = `${origin.url}.link`;
  for (const host of hosts) host.git('remote', 'set-url', 'origin', `file://${link}`);
  for (let time = 0; time < times; time++) {
    fs.symlinkSync(origin.url, link);
    origin.push(trial.order());
    await trial.approve();
    await sleep(dice.below(900));
    fs.rmSync(link);
    dice.pick(hosts).drop(trial.order());
    await sleep(dice.below(900));
    trial.tally.add('vanishings of the remote');
  }
  fs.symlinkSync(origin.url, link);
}

const MISBEHAVIOUR = Object.entries({
  hang: 'process.on("SIGTERM", () => {}); setInterval(() => {}, 1000)',
  flood: 'const more = () => process.stdout.write("x".repeat(65536), more); more()',
  noise: 'const more = () => process.stderr.write("x".repeat(65536), more); more()',
  bytes: 'process.stdout.write(require("crypto").randomBytes(20000))',
  shape: 'console.log(JSON.stringify({ position: [[[null]]], claims: "none" }))',
  silence: '0',
});

/** One provider, the first in line, misbehaves in the way that this round picks. */
export async function badProviders(trial: Trial, orders: number, round: number): Promise<void> {
  const box = new Sandbox();
  const [name, script] = MISBEHAVIOUR[round % MISBEHAVIOUR.length] as [string, string];
  const signIn = 'fs.appendFileSync("../processes", process.pid + " ")';
  const providers = { bad: { kind: 'command', command: ['node', '-e', `${signIn}; ${script}`] } };
  await trial.alone(box, trial.config({ providers, debate: { timeout: 3 } }));
  await watching(trial);
  for (let order = 0; order < orders; order++) box.drop(trial.order((['auto', 'idea', 'review'] as const)[order % 3]));
  await trial.settle();
  for (const pid of box.read('../processes').trim().split(' '))
    assert.throws(() => process.kill(Number(pid), 0), "A provider's process outlived the daemon");
  trial.tally.add(`bad providers: ${name}`);
}
