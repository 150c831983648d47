// A `command` provider that frames an idea as `<base>/script.json` says, debates it, and logs each call.
import fs from 'node:fs';
import { join } from 'node:path';

const [base, provider] = process.argv.slice(2);
const role = process.env.KICKOFF_ROLE;
const prompt = fs.readFileSync(0, 'utf8');
const { properties } = JSON.parse(fs.readFileSync(process.env.KICKOFF_SCHEMA, 'utf8'));
const { framing, failing } = JSON.parse(fs.readFileSync(join(base, 'script.json'), 'utf8'));
fs.appendFileSync(join(base, 'calls.jsonl'), `${JSON.stringify({ provider, role, prompt })}\n`);
if (failing.includes(`${provider} ${role}`)) {
  console.error(`${provider} is out of order`);
  process.exit(1);
}

const idOf = (words) => new RegExp(`^(C\\d+) \\(.*${words}`, 'm').exec(prompt)?.[1];

function debater() {
  if (!properties.votes) {
    const [first, second] = properties.claims.items.properties.category.enum;
    const claims = [
      { text: 'Stream the rows.', evidence: 'Memory stays flat.', category: second },
      { text: `Mail a copy, says ${provider} (SPEC-MAIL-001).`, evidence: 'It is handy.', category: first },
    ];
    return { position: 'Export it.', claims, risks: [{ text: 'A filter may leak.', severity: 'high' }] };
  }
  const mail = provider === 'alpha' ? undefined : idOf('Mail a copy');
  const ids = Object.keys(properties.votes.properties);
  return {
    objections: mail ? [{ claim: mail, reason: 'Mail needs a queue.' }] : [],
    votes: Object.fromEntries(ids.map((id) => [id, id === mail ? 'disagree' : 'agree'])),
    duplicates: [],
    position: 'Stream it.',
    changed_because: '',
    claims: [],
    risks: [],
  };
}

function judge() {
  const ideas = [{ claim: idOf('Stream the rows'), reason: 'It is small.', impact: 8, confidence: 7, ease: 6 }];
  return { reasoning: 'Streaming is cheapest.', ideas, winner: 'Participant A', recommendation: 'Stream the export.' };
}

console.log(JSON.stringify(role === 'framer' ? framing : role === 'judge' ? judge() : debater()));
