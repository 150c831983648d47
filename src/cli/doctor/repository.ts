import { existsSync } from 'node:fs';
import { problemsOf } from '../../config/load.js';
import { approvalKeyFile, ownPublicKey } from '../../config/user.js';
import { oneLine } from '../../core/escape.js';
import { CONFIG_FILE } from '../../core/paths.js';
import { isProblem, messageOf, type Problem, problem } from '../../core/problem.js';
import { readStatus } from '../../engine/status.js';
import { findProgram } from '../../providers/programs.js';
import { writeCommit } from '../../repo/commit-object.js';
import { git } from '../../repo/git.js';
import { sign, signerOf } from '../../repo/signatures.js';
import { type Check, failed, passed, warned } from './finding.js';

export const checkGit: Check = async (workspace) => {
  const version = /\d+\.\d+(?:\.\d+)?/.exec(await git(workspace.repository.root, ['version']))?.[0] ?? '0';
  if (version.localeCompare('2.36', 'en', { numeric: true }) < 0) {
    return [failed('git', problem('old_git', null, `git ${version} is too old.`, 'Install git 2.36 or newer.'))];
  }
  const obstacle = (await readStatus(workspace)).daemon.waiting ?? workspace.repository.lockedIndex();
  return [obstacle ? warned('git', obstacle) : passed('git', `Version ${version}; nothing is in the way of a commit.`)];
};

/** Signs a commit that no branch holds, in the way that the daemon would. */
export const checkSigning: Check = async ({ repository }) => {
  if (!repository.isOn('commit.gpgsign')) return [passed('signing', 'Commits are not signed: commit.gpgsign is off.')];
  try {
    await writeCommit(repository, { parent: null, contents: [], message: 'kickoff doctor\n' }, false);
    return [passed('signing', 'Commits can be signed.')];
  } catch (error) {
    const message = `commit.gpgsign is on, but signing fails: ${oneLine(messageOf(error), 300)}`;
    const remedy = 'Check user.signingkey, and load the key into an agent: a daemon cannot type a passphrase.';
    return [failed('signing', problem('commit_signing_failed', null, message, remedy))];
  }
};

export const checkConfiguration: Check = async ({ repository, setup }) => {
  if (setup.invalid) return [failed('configuration', setup.invalid)];
  const absent = problem('no_config', CONFIG_FILE, 'It is not there, so the defaults apply.', 'Run "kickoff init".');
  const [untrusted] = problemsOf(setup);
  return [
    existsSync(repository.path(CONFIG_FILE))
      ? passed('configuration', `${CONFIG_FILE} is valid.`)
      : warned('configuration', absent),
    untrusted ? failed('trust', untrusted) : passed('trust', 'No change waits to be trusted.'),
  ];
};

/** Signs and verifies a text that is no decision. */
export const checkApproval: Check = async ({ setup: { config, approvers } }) => {
  const about = (code: string, message: string, remedy: string): Problem => problem(code, null, message, remedy);
  if (config.approval.mode === 'file') {
    const message = 'approval.mode is file, so anyone who can write a marker can approve.';
    return [warned('approval', about('unsigned_approval', message, 'Set it to signed, unless that is what you want.'))];
  }
  if (!findProgram('ssh-keygen', process.env)) {
    return [failed('approval', about('no_ssh_keygen', 'ssh-keygen is not on the PATH.', 'Install OpenSSH.'))];
  }
  if (!ownPublicKey()) {
    const keyless = about(
      'no_key',
      'This user has no approval key.',
      'Run "kickoff init", or approve with --key FILE.',
    );
    return [(approvers.length > 0 ? warned : failed)('approval', keyless)];
  }
  const signature = await sign('kickoff doctor\n', approvalKeyFile(), false);
  if (isProblem(signature)) return [failed('approval', signature)];
  const name = await signerOf('kickoff doctor\n', signature, approvers);
  if (name) return [passed('approval', `This user can approve, as ${name}.`)];
  const remedy = `Approve with --key FILE, or list the key in ${approvalKeyFile()}.pub under approval.approvers.`;
  return [warned('approval', about('not_an_approver', "This user's own key is not a listed approver's.", remedy))];
};
