import fs from 'node:fs';
import { expect, it, onTestFinished, vi } from 'vitest';
import { acquireLock, type Lock, lockHolder } from '../../src/repo/lock.js';
import { Repository } from '../../src/repo/repository.js';
import { emptySandbox } from '../support/fixtures.js';

it('keeps its lock, and goes on, while the disk is read-only', async () => {
  const repository = (await Repository.open(emptySandbox().root)) as Repository;
  const lock = acquireLock(repository, 'daemon') as Lock;
  const touch = vi.spyOn(fs, 'utimesSync').mockImplementation(() => {
    throw Object.assign(new Error('read-only file system'), { code: 'EROFS' });
  });
  onTestFinished(() => touch.mockRestore());
  lock.renew();
  expect([touch.mock.calls.length, lockHolder(repository)?.pid]).toEqual([1, process.pid]);
  lock.release();
  expect(lockHolder(repository)).toBeUndefined();
});
