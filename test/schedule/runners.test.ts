import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { findProgram } from '../../src/providers/programs.js';
import { emptySandbox, sandbox } from '../support/fixtures.js';
import { COMMAND, PACKAGE, type Sandbox } from '../support/sandbox.js';
import { missSlots, YEAR, YEARLY } from './past.js';

const SOURCE = 'https://packages.example/kickoffd.tgz';
const template = (name: string) => parse(fs.readFileSync(join(PACKAGE, 'templates/ci', name), 'utf8'));

/** A machine that has nothing but an npm, which links the built command when it is asked for `SOURCE`. */
function runner(remote?: string): Sandbox {
  const box = emptySandbox(remote, remote ? ['--depth', '1'] : []);
  fs.rmSync(box.path('../home/.gitconfig'));
  for (const tool of ['mkdir', 'ln']) fs.symlinkSync(findProgram(tool, process.env) ?? '', box.path(`../bin/${tool}`));
  const link = `mkdir -p node_modules/.bin && ln -s "${COMMAND}" node_modules/.bin/kickoff`;
  fs.writeFileSync(box.path('../bin/npm'), `#!/bin/sh\n[ "$5" = ${SOURCE} ] && ${link}\n`, { mode: 0o755 });
  return box;
}

function shell(box: Sandbox, script: string, cwd: string, env: object): { status: number | null; output: string } {
  const { status, stdout, stderr } = spawnSync('sh', ['-ec', script], { cwd, env: { ...box.env, ...env } });
  return { status, output: `${stdout}${stderr}` };
}

/** Each runs its template's own scripts, as its engine would. */
const ENGINES: Record<string, (remote: string, digest: string) => ReturnType<typeof shell>> = {
  'GitHub Actions'(remote, digest) {
    const box = runner(remote);
    const [install, work] = template('github-actions.yml').jobs.work.steps.flatMap(({ run }: never) => run ?? []);
    shell(box, install, box.base, { KICKOFFD_PACKAGE: SOURCE, GITHUB_PATH: box.path('../path') });
    return shell(box, work, box.root, { KICKOFF_TRUST: digest, PATH: `${box.read('../path').trim()}:${box.env.PATH}` });
  },
  Kubernetes(remote, digest) {
    const box = runner();
    const [{ args }] = template('kubernetes-cronjob.yaml').spec.jobTemplate.spec.template.spec.containers;
    const env = { KICKOFFD_PACKAGE: SOURCE, REPOSITORY: remote, BRANCH: 'main', KICKOFF_TRUST: digest };
    return shell(box, args[0], box.base, env);
  },
};

describe.each(Object.entries(ENGINES))('on %s', (_, run) => {
  async function team(): Promise<{ box: Sandbox; remote: string; digest: string }> {
    const box = await sandbox({
      git: { remote: 'origin' },
      schedules: [{ name: 'audit', ...YEARLY, kickoff: 'Audit the dependencies' }],
    });
    missSlots(box, 'audit');
    box.git('clone', '-q', '--bare', '.', '../remote.git');
    return { box, remote: `file://${box.base}/remote.git`, digest: (await box.kickoff('trust', '--digest')).trim() };
  }

  test('a runner that keeps nothing starts a due slot and pushes it, and the next one finds nothing to do', async () => {
    const { box, remote, digest } = await team();
    expect(run(remote, digest)).toMatchObject({ status: 0 });
    box.git('pull', '-q', remote, 'main');
    expect((await box.status()).projects).toMatchObject([{ project: `audit-${YEAR}0101-0000` }]);
    expect(run(remote, digest)).toMatchObject({ status: 0 });
    expect(box.git('ls-remote', remote, 'main')).toContain(box.head());
  });

  test('the job fails when the configuration is not the trusted one', async () => {
    const { remote } = await team();
    expect(run(remote, 'stale')).toEqual({ status: 1, output: expect.stringContaining('not trusted') });
  });
});
