import { stampOfFiles } from '../repo/files.js';
import type { Repository } from '../repo/repository.js';

export interface PulseListener {
  /** Every beat. */
  beat(): void;
  /** HEAD or a branch may have moved. */
  moved(): void;
  /** It is time to compare everything: the interval is over, or the machine slept. */
  scan(): void;
}

const CLOCK_JUMP_MS = 5000;

/** The slow heartbeat behind the watchers. Gives the function that stops it. */
export function startPulse(
  repository: Repository,
  branch: () => string | null,
  timing: { beatMs: number; scanMs: () => number },
  listener: PulseListener,
): () => void {
  const stampOfRefs = (): string => stampOfFiles(repository.refFiles(branch()));
  let refs = stampOfRefs();
  let lastBeat = Date.now();
  let lastScan = lastBeat;
  const timer = setInterval(() => {
    const now = Date.now();
    const stamp = stampOfRefs();
    if (stamp !== refs) listener.moved();
    if (Math.abs(now - lastBeat) > CLOCK_JUMP_MS || now - lastScan >= timing.scanMs()) {
      lastScan = now;
      listener.scan();
    }
    [refs, lastBeat] = [stamp, now];
    listener.beat();
  }, timing.beatMs);
  return () => clearInterval(timer);
}
