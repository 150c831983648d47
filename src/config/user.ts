import { join } from 'node:path';
import envPaths from 'env-paths';
import { bytesAt } from '../repo/files.js';

/** This user's own folder, which no push can reach. */
export function userFolder(): string {
  if (process.env.KICKOFF_HOME) return process.env.KICKOFF_HOME;
  const xdg = process.env.XDG_CONFIG_HOME;
  return xdg ? join(xdg, 'kickoffd') : envPaths('kickoffd', { suffix: '' }).config;
}

export function approvalKeyFile(): string {
  return join(userFolder(), 'approval_ed25519');
}

/** The public half of the key that `init` made. */
export function ownPublicKey(): string | undefined {
  return bytesAt(`${approvalKeyFile()}.pub`)?.toString().trim();
}
