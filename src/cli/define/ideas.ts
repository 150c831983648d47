import type { Command } from 'commander';

export function defineIdeas(_program: Command): void {}
