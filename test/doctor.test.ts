import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Finding } from '../src/cli/doctor/finding.js';
import { KEY, refuses, says, vendor } from './providers/vendor.js';
import { emptySandbox } from './support/fixtures.js';
import type { Sandbox } from './support/sandbox.js';

/** The exit status, and the code of each check that is not ok. Each of those must have a remedy. */
async function faults(box: Sandbox, ...flags: string[]): Promise<Record<string, unknown>> {
  const { code, stdout } = await box.try('doctor', '--json', ...flags);
  const { ok, checks } = JSON.parse(stdout) as { ok: boolean; checks: Finding[] };
  const found = checks.filter(({ status }) => status !== 'ok');
  expect([ok, found.filter(({ remedy }) => !remedy)]).toEqual([code === 0, []]);
  return { exit: code, ...Object.fromEntries(found.map((finding) => [finding.check, finding.code])) };
}

test('a repository that was just set up passes every check, and stays as it was', async () => {
  const box = await emptySandbox().init();
  const head = box.head();
  const checks = (await box.kickoff('doctor')).match(/^ok +\w+/gm)?.map((line) => line.slice(2).trim());
  expect(checks).toEqual(['git', 'signing', 'configuration', 'trust', 'approval', 'providers']);
  expect([box.head(), box.git('status', '--porcelain')]).toEqual([head, '']);
});

test('before init, and outside a repository, it says what to do', async () => {
  const box = emptySandbox();
  expect(await faults(box)).toEqual({ exit: 1, configuration: 'no_config', approval: 'no_key' });
  rmSync(box.path('.git'), { recursive: true });
  expect(await faults(box)).toEqual({ exit: 1, git: 'no_repository' });
});

test('a held index is a warning, and a broken configuration or a missing ssh-keygen a failure', async () => {
  const box = await emptySandbox().init();
  box.write('.git/index.lock');
  expect(await faults(box)).toEqual({ exit: 0, git: 'index_locked' });
  box.write('daemon.config.yaml', 'provders: {}\n');
  rmSync(join(box.base, 'bin/ssh-keygen'));
  expect(await faults(box)).toMatchObject({ exit: 1, configuration: 'invalid_config', approval: 'no_ssh_keygen' });
});

test('commit signing is really tried', async () => {
  const box = await emptySandbox().init();
  const key = join(box.base, 'signing');
  for (const setting of ['commit.gpgsign true', 'gpg.format ssh']) box.git('config', ...setting.split(' '));
  box.git('config', 'user.signingkey', key);
  expect(await faults(box)).toEqual({ exit: 1, signing: 'commit_signing_failed' });
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key], { env: box.env });
  expect(await faults(box)).toEqual({ exit: 0 });
});

test('each provider that cannot work is named with its cause', async () => {
  const box = await emptySandbox().init({
    providers: {
      cli: { kind: 'claude' },
      api: { kind: 'openai', model: 'any', baseUrl: 'http://127.0.0.1:9/v1' },
      script: { kind: 'command', command: ['no-such-program'] },
      small: { kind: 'local', model: 'absent.gguf' },
    },
  });
  expect(await faults(box)).toEqual({
    exit: 1,
    'provider cli': 'provider_missing',
    'provider api': 'provider_auth',
    'provider script': 'provider_missing',
    'provider small': 'provider_missing',
  });
});

test('only --probe calls, once for each provider and within the budget', async () => {
  const { url, requests } = await vendor(({ model }) =>
    model === 'good' ? says('{}') : refuses(401, `Bad key ${KEY}`),
  );
  const provider = (model: string): object => ({
    kind: 'openai-compatible',
    baseUrl: `${url}/v1`,
    model,
    apiKeyEnv: 'PASS',
  });
  const box = await emptySandbox().init({
    providers: { good: provider('good'), bad: provider('bad') },
    budget: { callsPerDay: 2 },
  });
  box.env.PASS = KEY;
  expect([await faults(box), requests.length]).toEqual([{ exit: 0 }, 0]);
  expect(await faults(box, '--probe')).toEqual({ exit: 1, 'provider bad': 'provider_auth', budget: 'budget_day' });
  expect(await faults(box, '--probe')).toMatchObject({ 'provider good': 'budget_day' });
  expect(requests).toHaveLength(2);
});

test('a probe never runs a script that is not trusted', async () => {
  const box = emptySandbox();
  box.write('speak.sh', 'echo fine');
  await box.init({ providers: { mine: { kind: 'command', command: ['sh', './speak.sh'] } } });
  box.write('speak.sh', ': > ran; echo fine');
  expect(await faults(box, '--probe')).toEqual({
    exit: 1,
    trust: 'untrusted_config',
    'provider mine': 'untrusted_script',
  });
  expect(box.exists('ran')).toBe(false);
});
