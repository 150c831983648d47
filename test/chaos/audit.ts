import assert from 'node:assert/strict';
import { readTrailers } from '../../src/engine/message.js';
import { filesBelow } from '../../src/repo/files.js';
import type { Trial } from './trial.js';

function repeated(values: readonly string[]): string[] {
  const seen = new Set<string>();
  return values.filter((value) => seen.has(value) || !seen.add(value));
}

/** What must hold after any faults, once the daemons have settled. */
export function audit(trial: Trial): void {
  const { box, hosts, orders, tally, payments, dispatched } = trial;
  for (const host of hosts) host.git('fsck', '--strict', '--no-dangling');
  trial.origin?.git('fsck', '--strict', '--no-dangling');
  for (const user of trial.users) user.audit();
  for (const host of hosts) {
    const locks = filesBelow(host.path('.git')).filter(
      (file) => file.endsWith('.lock') && !file.startsWith('kickoffd/'),
    );
    assert.deepEqual(locks, [], 'Locks were left in git');
  }

  const transitions = readTrailers(box.git('log', '--format=%B')).map((one) => `${one.project}: ${one.transition}`);
  assert.deepEqual(repeated(transitions), [], 'Transitions were doubled');
  assert.deepEqual(repeated(dispatched), [], 'Dispatches were doubled');
  assert.deepEqual(payments.repaid(), [], 'Recorded turns were paid for again');

  const tracked = box.git('ls-tree', '-r', '--name-only', 'HEAD').split('\n');
  const count = (pattern: RegExp): number => tracked.filter((path) => pattern.test(path)).length;
  const ordered = (kind: string): number => orders.filter((order) => order.kind === kind).length;
  assert.deepEqual(
    [
      /^memory\/events\/archive\/\w+\.\w+$/,
      /brainstorms\/BS-\d+\.md$/,
      /^memory\/reviews\/.+\.md$/,
      /archive\/.*\.2\./,
    ].map(count),
    [orders.length, ordered('idea'), ordered('review'), 0],
    'Requests were lost, or taken in twice',
  );
  for (const { name } of orders.filter(({ kind }) => kind === 'auto' || kind === 'manual')) {
    const { dispatch } = JSON.parse(box.git('show', `HEAD:memory/kickoff/${name}/kickoff-state.json`));
    assert.ok(dispatch.status === 'unknown' || dispatched.includes(name), `${name} was not dispatched`);
    if (dispatch.status === 'unknown') tally.add('dispatches left for a person to settle');
  }
  tally.add('requests', orders.length);
  tally.add('transitions', transitions.length);
  tally.add('dispatch commands', dispatched.length);
  tally.add('recorded turns', payments.recorded);
  tally.add('calls that a fault cut off', trial.server.calls.length - payments.recorded);
}
