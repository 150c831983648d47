import type { Sandbox } from '../support/sandbox.js';

/** Its latest slot is always the last New Year, so no test meets another. */
export const YEARLY = { cron: '0 0 1 1 *', timezone: 'UTC' };
export const YEAR = new Date().getUTCFullYear();

/** Commits a change to a JSON file. */
function amend(box: Sandbox, path: string, change: (value: Record<string, never>) => object): void {
  box.write(path, JSON.stringify(change(box.exists(path) ? JSON.parse(box.read(path)) : {})));
  box.git('add', path);
  box.git('commit', '-qm', 'Turn back the clock');
}

/** As if a yearly schedule had last been looked at years ago. */
export function missSlots(box: Sandbox, name: string): void {
  amend(box, `memory/schedules/${name}.json`, (record) => ({
    version: 1,
    ...YEARLY,
    ...record,
    after: '2020-06-01T00:00:00.000Z',
  }));
}
