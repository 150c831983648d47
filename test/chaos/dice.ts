import { hash } from 'node:crypto';

/** Seeded choices. The moments at which they meet the daemon are still the scheduler's. */
export class Dice {
  private throws = 0;

  constructor(private readonly seed: string) {}

  below(limit: number): number {
    return Number.parseInt(hash('sha1', `${this.seed} ${this.throws++}`).slice(0, 12), 16) % limit;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)] as T;
  }

  oneIn(count: number): boolean {
    return this.below(count) === 0;
  }
}
