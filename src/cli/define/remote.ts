import type { Command } from 'commander';

export function defineRemote(_program: Command): void {}
