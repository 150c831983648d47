import { oneLine } from '../core/escape.js';
import type { Spend } from '../core/speaker.js';
import { describeSpend } from '../core/spend.js';
import type { Activity } from '../engine/activity.js';

const FRAMES = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const FRAME_MS = 100;

/** The lines at the foot of a terminal: one for each speaker that is being waited for, and the time and cost so far. */
export class LiveLines {
  private readonly turns = new Map<string, { run: string; label: string; since: number }>();
  private spend: Spend = { calls: 0, inputTokens: 0, outputTokens: 0, usd: null };
  private since: number | undefined;
  private drawn = 0;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly stream: NodeJS.WriteStream,
    private readonly dim: (text: string) => string,
  ) {}

  take(activity: Activity): void {
    if (activity.kind === 'job' && activity.state !== 'started')
      for (const [key, { run }] of this.turns) if (run === activity.run) this.turns.delete(key);
    if (activity.kind !== 'turn') return;
    const { run, turn, message } = activity;
    const key = [run, turn.provider, turn.seat, turn.role].join(' ');
    this.since ??= Date.now();
    if (turn.type === 'started')
      this.turns.set(key, { run, label: oneLine(message.replace(/: asked$/, '')), since: Date.now() });
    else if (this.turns.delete(key)) {
      const { calls, inputTokens, outputTokens, usd } = this.spend;
      this.spend = {
        calls: calls + 1,
        inputTokens: inputTokens + turn.usage.inputTokens,
        outputTokens: outputTokens + turn.usage.outputTokens,
        usd: turn.usage.usd === null ? usd : (usd ?? 0) + turn.usage.usd,
      };
    }
  }

  /** Must come before anything else is written. */
  erase(): void {
    clearTimeout(this.timer);
    if (this.drawn > 0) this.stream.write(`\u001b[${this.drawn}A\r\u001b[J`);
    this.drawn = 0;
  }

  draw(): void {
    this.erase();
    if (this.turns.size === 0) return;
    const now = Date.now();
    const seconds = (since = now): string => `${((now - since) / 1000).toFixed(1)} s`;
    const frame = FRAMES[Math.floor(now / FRAME_MS) % FRAMES.length];
    const lines = [...this.turns.values()]
      .slice(0, Math.max(1, (this.stream.rows || 24) - 3))
      .map(({ label, since }) => `      ${frame} ${label} ${this.dim(seconds(since))}`);
    lines.push(this.dim(`        ${seconds(this.since)} so far, ${describeSpend(this.spend)}`));
    // With wrapping off, a long line takes one row too.
    this.stream.write(`\u001b[?7l${lines.join('\n')}\u001b[?7h\n`);
    this.drawn = lines.length;
    this.timer = setTimeout(() => this.draw(), FRAME_MS).unref();
  }
}
