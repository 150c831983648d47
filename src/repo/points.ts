const [point, count = '1'] = (process.env.KICKOFF_CRASH_AT ?? '').split('#');
let remaining = Number(count);

/** A named place at which crash tests aim: `KICKOFF_CRASH_AT=name[#n]` kills the process on its nth arrival. */
export function reach(name: string): void {
  if (name === point && --remaining === 0) process.kill(process.pid, 'SIGKILL');
}
