import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, onTestFinished } from 'vitest';
import { callsOf, emptySandbox, origin, sandbox, speaker } from '../support/fixtures.js';
import { markers, request, research, wholeKickoff } from '../support/papers.js';
import { type Sandbox, until } from '../support/sandbox.js';

const state = (project: string): string => `memory/kickoff/${project}/kickoff-state.json`;
const reason = async (box: Sandbox): Promise<string | undefined> => (await box.status()).daemon.remote?.code;

function commit(box: Sandbox, path: string, text = 'mine\n'): string {
  box.write(path, text);
  box.git('add', path);
  box.git('commit', '-qm', `Change ${path}`);
  return box.head();
}

describe('a push', () => {
  it('is acted on and answered, with Korean paths, around the work that the user has in the clone', async () => {
    const remote = await origin();
    const host = await remote.host();
    host.drop({ 'staged.txt': 'staged\n', 'loose.txt': 'loose\n', ...markers('결제', 0) });
    host.git('add', 'staged.txt');
    await host.daemon();
    remote.push({ ...wholeKickoff('결제'), 'src/회의.js': 'code\n' });
    await until(() => remote.has('memory/kickoff/결제/approval-request.md') && host.head() === remote.tip);
    await until(() => !host.exists('.git/index.lock'));
    expect(host.git('status', '--porcelain', '--branch')).toBe('## main...origin/main\nA  staged.txt\n?? loose.txt');
    expect(host.read('src/회의.js')).toBe('code\n');
  });

  it('brings links, modes and removals as git would', async () => {
    const remote = await origin();
    const host = await remote.host();
    const { person } = remote;
    remote.push({ 'tool/run.sh': 'true\n', 'old.txt': 'old\n' });
    await host.kickoff('run', '--once');
    fs.chmodSync(person.path('tool/run.sh'), 0o755);
    person.git('rm', '-q', 'old.txt');
    person.git('commit', '-qam', 'Change');
    person.git('push', '-q');
    await host.kickoff('run', '--once');
    expect([fs.statSync(host.path('tool/run.sh')).mode & 0o100, host.exists('old.txt')]).toEqual([0o100, false]);
    fs.symlinkSync('tool/run.sh', person.path('link'));
    remote.push({});
    await host.kickoff('run', '--once');
    expect([fs.readlinkSync(host.path('link')), host.git('status', '--porcelain')]).toEqual(['tool/run.sh', '']);
  });

  it('straight into the clone, and a pull, need no configuration', async () => {
    const box = await sandbox();
    box.git('config', 'receive.denyCurrentBranch', 'updateInstead');
    const laptop = emptySandbox(box.root);
    await box.daemon();
    commit(laptop, 'memory/events/one.kickoff');
    laptop.git('push', '-q');
    await until(() => box.exists(state('one')) && !box.exists('.git/index.lock'));
    laptop.git('pull', '-q');
    commit(laptop, 'memory/events/two.kickoff');
    box.git('pull', '-q', laptop.root, 'main');
    await until(() => box.exists(state('two')) && !box.exists('.git/index.lock'));
    expect(box.git('status', '--porcelain')).toBe('');
  });

  it('is noticed at once through the hook', async () => {
    const remote = await origin(undefined, { pollSeconds: 3600 });
    const host = await remote.host();
    await host.kickoff('hook', 'install');
    await host.daemon();
    remote.push(request('one'));
    await until(() => remote.has(state('one')));
    await host.kickoff('hook', 'uninstall');
    expect(fs.existsSync(`${remote.url}/hooks/post-receive`)).toBe(false);
    remote.hook('post-receive', 'echo theirs');
    expect(await host.try('hook', 'install')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('Add this line'),
    });
  });

  it('is noticed at once through a webhook that has the secret', async () => {
    const remote = await origin(() => ({ server: { webhook: { port: 0 } } }), { pollSeconds: 3600 });
    const host = await remote.host();
    const daemon = await host.daemon([], { env: { KICKOFF_WEBHOOK_SECRET: 'sesame' } });
    const url = `http://${/listening on (127\.0\.0\.1:\d+)/.exec(daemon.output())?.[1]}`;
    const post = async (headers: Record<string, string>): Promise<number> =>
      (await fetch(url, { method: 'POST', body: '{}', headers })).status;
    const headersFor = (secret: string): Record<string, string>[] => {
      const signature = createHmac('sha256', secret).update('{}').digest('hex');
      return [
        { 'x-hub-signature-256': `sha256=${signature}` },
        { 'x-gitea-signature': signature },
        { 'x-gitlab-token': secret },
      ];
    };
    remote.push(request('early'));
    expect(await Promise.all([{}, ...headersFor('wrong')].map(post))).toEqual([401, 401, 401, 401]);
    await sleep(300);
    expect(remote.has(state('early'))).toBe(false);
    for (const [index, headers] of headersFor('sesame').entries()) {
      remote.push(request(`p${index}`));
      expect(await post(headers)).toBe(202);
      await until(() => remote.has(state(`p${index}`)));
    }
  });

  it('of a signed approval counts; of a changed script, runs nothing before trust', async () => {
    const script = (word: string): string => `require('fs').appendFileSync('../ran', '${word}')`;
    const remote = await origin((person) => {
      commit(person, 'dispatch.cjs', script('trusted'));
      return { dispatch: { command: ['node', 'dispatch.cjs'] } };
    });
    const host = await remote.host();
    remote.push({ ...wholeKickoff('search'), 'dispatch.cjs': script('changed') });
    await host.kickoff('run', '--once');
    remote.person.git('pull', '-q');
    await remote.person.kickoff('approve', 'search', '--yes');
    remote.push({});
    await host.kickoff('run', '--once');
    expect([host.exists('../ran'), (await host.project('search')).next]).toEqual([false, 'kickoff trust']);
    await host.kickoff('trust', '--yes');
    await host.kickoff('run', '--once');
    expect([host.read('../ran'), remote.has('memory/dispatch/search.md')]).toEqual(['changed', true]);
  });
});

describe('apart from the remote', () => {
  it('offline: local work goes on, models included, and is replayed over what was pushed meanwhile', async () => {
    const remote = await origin((person) => ({
      providers: { one: speaker(person) },
      kickoff: { phases: { meeting: 'manual' } },
    }));
    const host = await remote.host();
    remote.push(request('theirs'));
    host.git('pull', '-q');
    host.git('remote', 'set-url', 'origin', `${remote.url}.gone`);
    host.drop(request('mine'));
    await host.kickoff('run', '--once');
    expect([await reason(host), (await host.project('mine')).phase]).toEqual(['remote_unreachable', 1]);
    expect(host.exists(state('theirs'))).toBe(false);
    remote.push({ 'app.js': 'later\n' });
    host.git('remote', 'set-url', 'origin', remote.url);
    await host.kickoff('run', '--once');
    expect([await reason(host), host.head(), host.git('status', '--porcelain')]).toEqual([undefined, remote.tip, '']);
    expect(remote.files('memory/research').filter((path) => path.endsWith('.md'))).toHaveLength(2);
    expect(callsOf(remote.person)).toHaveLength(2);
  });

  it.each([
    ['asks for a login', 'remote_login', true],
    ['never answers', 'remote_unreachable', false],
  ])('a remote that %s gives a bounded wait', async (_, code, answers) => {
    const server = createServer((_request, response) => {
      if (answers) response.writeHead(401, { 'www-authenticate': 'Basic' }).end();
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close().closeAllConnections());
    const host = await (await origin(undefined, { timeoutSeconds: 1 })).host();
    host.git(
      'remote',
      'set-url',
      'origin',
      `http://me:hunter2@127.0.0.1:${(server.address() as AddressInfo).port}/x.git`,
    );
    host.drop(request('mine'));
    const { stderr } = await host.try('run', '--once');
    expect([await reason(host), host.git('status', '--porcelain'), host.exists(state('mine'))]).toEqual([
      code,
      '',
      true,
    ]);
    expect(stderr).not.toContain('hunter2');
  });

  it('a protected branch costs nothing and loses nothing, and the work goes out when it opens', async () => {
    const remote = await origin((person) => ({
      providers: { one: speaker(person) },
      kickoff: { phases: { meeting: 'manual' } },
    }));
    const host = await remote.host();
    remote.push(request('theirs'));
    remote.hook('update', 'case $1 in refs/heads/*) echo protected branch; exit 1;; esac');
    expect((await host.try('run', '--once')).code).toBe(1);
    expect((await host.status()).daemon.remote?.message).toContain('protected branch');
    expect([callsOf(remote.person), host.head()]).toEqual([[], remote.tip]);
    remote.hook('update', 'true');
    await host.kickoff('run', '--once');
    expect(remote.has('memory/research/theirs.md')).toBe(true);
  });

  it("the user's commits are never published, not even one of ours that they amended", async () => {
    const remote = await origin();
    const host = await remote.host();
    const before = remote.tip;
    commit(host, 'private.txt');
    await host.kickoff('new', 'Search', '--project', 'search');
    expect([await reason(host), remote.tip, host.exists(state('search'))]).toEqual(['unpushed_commits', before, true]);
    host.git('push', '-q', 'origin', 'HEAD~1:main');
    host.write('private.txt', 'amended\n');
    host.git('commit', '-qa', '--amend', '--no-edit');
    await host.kickoff('run', '--once');
    expect([await reason(host), remote.has(state('search'))]).toEqual(['unpushed_commits', false]);
    remote.push({ 'other.txt': 'other\n' });
    const mine = host.head();
    await host.kickoff('run', '--once');
    expect([await reason(host), host.head()]).toEqual(['diverged', mine]);
    host.git('pull', '-q', '--rebase');
    host.git('push', '-q');
    await host.kickoff('run', '--once');
    expect(await reason(host)).toBeUndefined();
  });

  it('history that a person took off either side is not put back', async () => {
    const remote = await origin();
    const host = await remote.host();
    const before = remote.tip;
    await host.kickoff('new', 'Search', '--project', 'search');
    const after = host.head();
    host.git('reset', '-q', '--hard', before);
    await host.kickoff('run', '--once');
    expect([await reason(host), host.head()]).toEqual(['branch_rewritten', before]);
    host.git('pull', '-q');
    remote.git('update-ref', 'refs/heads/main', before);
    await host.kickoff('run', '--once');
    expect([await reason(host), remote.tip, host.head()]).toEqual(['remote_rewritten', before, after]);
  });

  it('an uncommitted edit of a pushed file stays', async () => {
    const remote = await origin();
    const host = await remote.host();
    host.drop({ 'app.js': 'mine\n' });
    remote.push({ 'app.js': 'theirs\n' });
    await host.kickoff('run', '--once');
    expect([(await host.status()).daemon.remote?.path, host.read('app.js')]).toEqual(['app.js', 'mine\n']);
    expect(host.git('rev-parse', 'origin/main')).toBe(host.head());
  });

  it.each(['push:prepared', 'push:done', 'commit:prepared', 'commit:moved'])(
    'SIGKILL at %s takes a dropped request in once',
    async (point) => {
      const remote = await origin();
      const host = await remote.host();
      host.drop({ ...request('search'), ...research('search'), ...markers('search', 0) });
      expect((await host.launch(['run', '--once'], { env: { KICKOFF_CRASH_AT: point } }).finished).signal).toBe(
        'SIGKILL',
      );
      await host.kickoff('run', '--once');
      expect([host.head(), host.git('status', '--porcelain'), (await host.status()).problems]).toEqual([
        remote.tip,
        '',
        [],
      ]);
      expect(remote.git('log', '--format=%B').match(/Transition: open the project/g)).toHaveLength(1);
    },
  );
});
