import fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { filesBelow } from '../../src/repo/files.js';
import type { ModelServer } from '../support/model-server.js';
import type { Sandbox } from '../support/sandbox.js';

interface Recorded {
  readonly provider: string;
  readonly role: string;
  readonly seat?: string;
  readonly reply?: { readonly text?: string };
}

/** Sets the journals against the model server's own log, in which each answer names its call. */
export class Payments {
  /** The calls whose answers were recorded, by turn. */
  private readonly turns = new Map<string, Set<number>>();

  constructor(private readonly server: ModelServer) {}

  get recorded(): number {
    return this.turns.size;
  }

  /** Reads a journal as it stands. It is read after each kill, as a turn that was paid for again would overwrite its record. */
  note(box: Sandbox): void {
    const folder = box.path('.git/kickoffd/turns');
    for (const file of filesBelow(folder).filter((name) => basename(name).endsWith('.json'))) {
      const { provider, role, seat, reply } = JSON.parse(fs.readFileSync(join(folder, file), 'utf8')) as Recorded;
      const call = /from call (\d+)/.exec(reply?.text ?? '')?.[1];
      const turn = `${dirname(file)} ${provider} ${role} ${seat}`;
      if (call) this.turns.set(turn, (this.turns.get(turn) ?? new Set<number>()).add(Number(call)));
    }
  }

  /** The turns that were recorded twice, or whose very prompt was sent again after the call that was recorded. */
  repaid(): string[] {
    const { calls } = this.server;
    const last = new Map(calls.map((call, index) => [JSON.stringify(call), index + 1]));
    return [...this.turns].flatMap(([turn, [first = 0, ...others]]) =>
      others.length > 0 || last.get(JSON.stringify(calls[first - 1])) !== first ? turn : [],
    );
  }
}
