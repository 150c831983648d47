// The sample speaker behind a log and two switches. See `speaker` in fixtures.ts.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

const [base, provider] = process.argv.slice(2);
const role = process.env.KICKOFF_ROLE;
const prompt = await text(process.stdin);
fs.appendFileSync(join(base, 'calls.jsonl'), `${JSON.stringify({ provider, role, prompt })}\n`);
while (fs.existsSync(join(base, `hold-${role}`))) await sleep(25);
if (fs.existsSync(join(base, `fail-${role}`))) {
  console.error('told to fail');
  process.exit(1);
}
const sample = join(import.meta.dirname, '../../examples/sample-speaker.mjs');
spawnSync(process.execPath, [sample], { input: prompt, stdio: ['pipe', 'inherit', 'inherit'] });
