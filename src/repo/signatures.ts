import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { oneLine } from '../core/escape.js';
import { type Problem, problem } from '../core/problem.js';

export interface Approver {
  readonly name: string;
  /** The line of an SSH public key. */
  readonly key: string;
}

/** Keeps a signature made for anything else, a commit for one, from counting as an approval. */
const NAMESPACE = 'kickoffd-approval';

/** With `interactive`, it may ask for a passphrase or a touch on the terminal; otherwise it has none to ask on. */
function sshKeygen(args: string[], { input = '', interactive = false } = {}): Promise<{ ok: boolean; output: string }> {
  return new Promise((resolve) => {
    const child = spawn('ssh-keygen', args, {
      stdio: interactive ? ['inherit', 'pipe', 'inherit'] : 'pipe',
      detached: !interactive,
      env: interactive ? process.env : { ...process.env, SSH_ASKPASS_REQUIRE: 'never' },
    });
    let output = '';
    for (const stream of [child.stdout, child.stderr]) stream?.on('data', (chunk: Buffer) => (output += chunk));
    child.stdin?.on('error', () => undefined).end(input);
    child.on('error', () => resolve({ ok: false, output: 'ssh-keygen is not on the PATH; install OpenSSH' }));
    child.on('close', (code) => resolve({ ok: code === 0, output: oneLine(output, 300) }));
  });
}

async function inScratch<T>(use: (folder: string) => Promise<T>): Promise<T> {
  const folder = fs.mkdtempSync(join(tmpdir(), 'kickoffd-'));
  try {
    return await use(folder);
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

export async function createKey(file: string): Promise<Problem | undefined> {
  fs.mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const { ok, output } = await sshKeygen(['-q', '-t', 'ed25519', '-N', '', '-C', NAMESPACE, '-f', file]);
  return ok
    ? undefined
    : problem('no_key', null, `The approval key could not be made: ${output}.`, 'Run "kickoff init" again.');
}

/** `keyFile` is a private key, or the public half of one in an agent or on a token. */
export function sign(payload: string, keyFile: string, interactive: boolean): Promise<string | Problem> {
  return inScratch(async (folder) => {
    const file = join(folder, 'decision');
    fs.writeFileSync(file, payload);
    const { ok, output } = await sshKeygen(['-q', '-Y', 'sign', '-n', NAMESPACE, '-f', keyFile, file], { interactive });
    if (ok) return fs.readFileSync(`${file}.sig`, 'utf8');
    const remedy =
      'Run "kickoff init" to make a key, or pass one with --key FILE; one with a passphrase needs a terminal or an agent.';
    return problem('signing_failed', null, `Signing with ${keyFile} failed${output && `: ${output}`}.`, remedy);
  });
}

function fingerprintOf(key: string): string {
  const blob = Buffer.from(key.trim().split(/\s+/)[1] ?? '', 'base64');
  return `SHA256:${createHash('sha256').update(blob).digest('base64').replace(/=+$/, '')}`;
}

/** The name of the approver whose key made the signature. */
export function signerOf(
  payload: string,
  signature: string,
  approvers: readonly Approver[],
): Promise<string | undefined> {
  return inScratch(async (folder) => {
    const [signers, signatureFile] = [join(folder, 'signers'), join(folder, 'signature')];
    fs.writeFileSync(
      signers,
      approvers.map(({ key }) => `approver ${key.trim().split(/\s+/, 2).join(' ')}\n`).join(''),
    );
    fs.writeFileSync(signatureFile, signature);
    const args = ['-Y', 'verify', '-n', NAMESPACE, '-f', signers, '-I', 'approver', '-s', signatureFile];
    const { ok, output } = await sshKeygen(args, { input: payload });
    return ok ? approvers.find(({ key }) => output.includes(fingerprintOf(key)))?.name : undefined;
  });
}
