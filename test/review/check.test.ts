import { expect, test } from 'vitest';
import { emptySandbox } from '../support/fixtures.js';
import { OPEN, SETTLED } from './panel.js';

test('--check needs no repository, and says which passages fired or why none counts', async () => {
  const box = emptySandbox();
  box.write('../open.md', Buffer.from(`\ufeff${OPEN.replaceAll('\n', '\r\n')}`, 'utf16le'));
  box.write('../settled.md', SETTLED);
  expect(JSON.parse(await box.kickoff('-C', '..', 'review', '--check', 'open.md', '--json'))).toMatchObject({
    trigger: true,
    topic: expect.stringContaining('Order storage'),
    signals: expect.arrayContaining([{ signal: 'reversal_cost', passages: [expect.objectContaining({ line: 4 })] }]),
  });
  expect(await box.kickoff('review', '--check', '../settled.md')).toMatch(/^trigger: false \(agreed_direction, line 3/);
});

test.each<[string, string | Buffer | undefined, string]>([
  ['is missing', undefined, 'no such file'],
  ['is too large', 'a'.repeat(8 * 1024 * 1024 + 1), '8 MiB'],
  ['is not text', Buffer.from([0xc3, 0x28, 0]), 'encoding'],
])('--check names the cause when the file %s', async (_, content, cause) => {
  const box = emptySandbox();
  if (content) box.write('a.md', content);
  expect(await box.try('review', '--check', 'a.md')).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
});
