// The sample speaker with a fixed point of view, and another ending to its sentences. See `persona` in visit.ts.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';

const [persona, ending] = process.argv.slice(2);
const input = `${await text(process.stdin)}\nYou speak for this point of view: ${persona}\n`;
const sample = join(import.meta.dirname, '../../examples/sample-speaker.mjs');
const answer = execFileSync(process.execPath, [sample], { input, encoding: 'utf8' });
console.log(answer.replaceAll('(sample text)', () => JSON.stringify(ending).slice(1, -1)));
