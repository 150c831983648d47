import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { basename, join } from 'node:path';
import { JSDOM } from 'jsdom';
import { expect, test } from 'vitest';
import { sandbox } from '../support/fixtures.js';
import { COMMAND, type Sandbox } from '../support/sandbox.js';

const FOLDERS = { systemctl: '.config/systemd/user', launchctl: 'Library/LaunchAgents' };
type Program = keyof typeof FOLDERS;

/** A repository in an awkwardly named folder, with a manager that logs its calls and fails while `../broken` exists. */
async function managed(program: Program): Promise<Sandbox> {
  const box = await sandbox();
  const root = join(box.base, '결제 "50%" $HOME <a&b>');
  fs.renameSync(box.root, root);
  box.root = root;
  await box.configure({ notify: [{ webhookEnv: 'HOOK_URL' }] });
  box.env.HOOK_URL = 'https://chat.example/hush';
  const script = `#!/bin/sh\necho "$*" >> ${box.base}/calls\n[ ! -e ${box.base}/broken ] || { echo "no bus" >&2; exit 1; }\n`;
  fs.writeFileSync(join(box.base, 'bin', program), script, { mode: 0o755 });
  return box;
}

function filesOf(box: Sandbox, program: Program): string[] {
  const folder = box.path(`../home/${FOLDERS[program]}`);
  return fs.existsSync(folder) ? fs.readdirSync(folder).map((name) => join(folder, name)) : [];
}

const calls = (box: Sandbox): string[] => box.read('../calls').trim().split('\n');

test('a systemd unit is written, started, restarted and removed, and holds no secret', async () => {
  const box = await managed('systemctl');
  const printed = await box.kickoff('service', 'install', '--print');
  expect(filesOf(box, 'systemctl')).toEqual([]);
  expect(await box.kickoff('service', 'install')).toContain('Set HOOK_URL in');
  const [file = ''] = filesOf(box, 'systemctl');
  expect(box.read(file)).toBe(printed);
  expect(printed).toContain(`"${COMMAND}" "-C" "${box.base}/결제 \\"50%%\\" $$HOME <a&b>" "run"\n`);
  const secrets = /--env-file=([^"]+)/.exec(printed)?.[1] as string;
  expect(fs.statSync(secrets).mode & 0o777).toBe(0o600);
  expect(printed + box.read(secrets)).not.toContain('hush');

  box.write(secrets, 'HOOK_URL=https://chat.example/mine\n');
  expect(await box.kickoff('service', 'install')).not.toContain('HOOK_URL');
  await box.kickoff('service', 'uninstall');
  const [reload, start, stop] = ['daemon-reload', `enable --now ${basename(file)}`, `disable --now ${basename(file)}`];
  expect(calls(box)).toEqual([reload, start, stop, reload, start, stop, reload].map((call) => `--user ${call}`));
  expect([filesOf(box, 'systemctl'), box.read(secrets)]).toEqual([[], 'HOOK_URL=https://chat.example/mine\n']);
  expect(await box.kickoff('service', 'uninstall')).toContain('no service');
});

test("a launchd agent's command and variables run the daemon in the repository, with its trust", async () => {
  const box = await managed('launchctl');
  await box.kickoff('service', 'install');
  const [file = ''] = filesOf(box, 'launchctl');
  const { document } = new JSDOM(box.read(file), { contentType: 'text/xml' }).window;
  const texts = (selector: string): string[] =>
    [...document.querySelectorAll(selector)].map((one) => one.textContent ?? '');
  const [program = '', ...args] = texts('array > string');
  const env = Object.fromEntries(texts('dict dict key').map((key, index) => [key, texts('dict dict string')[index]]));
  expect(execFileSync(program, [...args, '--dry-run'], { cwd: '/', env, encoding: 'utf8' })).toBe('Nothing to do.\n');
  await box.kickoff('service', 'uninstall');
  const domain = `gui/${process.getuid?.()}`;
  expect(calls(box)).toEqual([`bootstrap ${domain} ${file}`, `bootout ${domain}/${basename(file, '.plist')}`]);
  expect(filesOf(box, 'launchctl')).toEqual([]);
});

test('an edited unit is not replaced, and uninstalling keeps a copy', async () => {
  const box = await managed('systemctl');
  await box.kickoff('service', 'install');
  const [file = ''] = filesOf(box, 'systemctl');
  fs.appendFileSync(file, 'Alias=mine.service\n');
  expect(await box.try('service', 'install')).toMatchObject({ code: 1, stderr: expect.stringContaining('your own') });
  const copy = /Kept (.*\.service)/.exec(await box.kickoff('service', 'uninstall'))?.[1] as string;
  expect(box.read(copy)).toContain('Alias=mine.service');
});

test('a failing manager, a running daemon and an untrusted change each give their cause and leave no unit', async () => {
  const box = await managed('systemctl');
  const refusal = async (): Promise<string> => (await box.try('service', 'install')).stderr;
  box.write('../broken');
  expect(await refusal()).toContain('no bus');
  await box.daemon();
  expect(await refusal()).toContain('already running');
  box.write('daemon.config.yaml', 'budget: { callsPerDay: 5 }\n');
  expect(await refusal()).toContain('kickoff trust');
  fs.rmSync(box.path('../bin/systemctl'));
  expect(await refusal()).toContain('Neither systemctl nor launchctl');
  expect(filesOf(box, 'systemctl')).toEqual([]);
});

test.each(['systemctl', 'launchctl'] as const)('doctor names a program that %s can no longer run', async (program) => {
  const box = await managed(program);
  const finding = async (): Promise<unknown> =>
    JSON.parse((await box.try('doctor', '--json')).stdout).checks.find(
      ({ check }: { check: string }) => check === 'service',
    );
  expect(await finding()).toBeUndefined();
  await box.kickoff('service', 'install');
  expect(await finding()).toMatchObject({ status: 'ok' });
  box.remove('../bin/node');
  const message = expect.stringContaining(box.path('../bin/node'));
  expect(await finding()).toMatchObject({ status: 'failed', code: 'service_broken', message });
});
