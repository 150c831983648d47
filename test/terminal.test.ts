import stringWidth from 'string-width';
import { expect, it } from 'vitest';
import { createProgram } from '../src/cli/program.js';
import { emptySandbox, sandbox } from './support/fixtures.js';
import { request, wholeKickoff } from './support/papers.js';
import { until } from './support/sandbox.js';

it('aligns the status table with Korean names, puts approvals first, and colours only when asked', async () => {
  const box = await sandbox({
    schedules: [{ name: 'weekly', cron: '0 9 * * 1', timezone: 'Asia/Seoul', kickoff: 'Tidy up' }],
  });
  box.drop({ ...request('export'), ...wholeKickoff('결제-내역') });
  await box.kickoff('run', '--once');
  const text = await box.kickoff('status');
  const rows = text.split('\n').filter((line) => /^(PROJECT|export|결제)/.test(line));
  expect(rows[1]).toMatch(/^결제-내역 +●●●◐○ 3 approval +approval +kickoff approve 결제-내역$/);
  expect(new Set(rows.map((row) => stringWidth(row.slice(0, row.search(/NEXT|kickoff /))))).size).toBe(1);
  expect(text).toMatch(/weekly +0 9 \* \* 1 +\d{4}-\d\d-\d\d 09:00 Asia\/Seoul/);
  const coloured = async (env: Record<string, string>): Promise<boolean> =>
    (await box.launch(['status'], { env }).finished).stdout.includes('\u001b');
  expect([
    await coloured({}),
    await coloured({ FORCE_COLOR: '1' }),
    await coloured({ FORCE_COLOR: '1', NO_COLOR: '1' }),
  ]).toEqual([false, true, false]);
});

it('follows changes with --watch', async () => {
  const box = await sandbox();
  const watching = box.launch(['status', '--watch']);
  await until(() => watching.output().includes('No projects yet'));
  await box.kickoff('new', 'Search', '--project', 'search');
  await until(() => watching.output().includes('kickoff done search 0'));
  expect((await watching.stop()).code).toBe(0);
});

it('has an example in the help of every command, and a suggestion for a typo', async () => {
  for (const command of createProgram().commands.flatMap((one) => (one.commands.length > 0 ? one.commands : [one]))) {
    let help = '';
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    expect(help).toMatch(/Example:\n {2}.*kickoff /);
  }
  expect(await emptySandbox().try('aprove')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Did you mean approve'),
  });
});
