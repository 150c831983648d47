// npm run bench [-- NAME…] prints the table of docs/performance.md. It reads /proc, so it needs Linux.
import { start } from './commands.js';
import { burst, large, small } from './commits.js';
import { debate, hung, many, review } from './debates.js';
import { endurance, idle, ready } from './footprint.js';
import { growth } from './growth.js';
import { hosts, push } from './hosts.js';
import { type Row, TABLE_HEAD, tableRow } from './measure.js';
import { clearAway } from './repositories.js';

const BENCHMARKS: Record<string, () => Promise<Row[]>> = {
  ...{ small, large, burst, ready, idle, endurance },
  ...{ debate, hung, review, many, start, push, hosts, growth },
};

const asked = process.argv.slice(2);
const unknown = asked.find((name) => !(name in BENCHMARKS));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". Choose from: ${Object.keys(BENCHMARKS).join(', ')}.`);
  process.exit(2);
}
console.log(TABLE_HEAD);
for (const [name, run] of Object.entries(BENCHMARKS)) {
  if (asked.length > 0 && !asked.includes(name)) continue;
  for (const row of await run().finally(clearAway)) console.log(tableRow(row));
}
