import type { Command } from 'commander';

export function defineReviews(_program: Command): void {}
