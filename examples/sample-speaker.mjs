// A `command` provider for `kickoff demo`. No model is behind it: every answer is canned, and labelled as sample text.
// Like any such provider it gets the prompt on standard input, the turn's name in KICKOFF_ROLE, and the path of the
// answer's JSON Schema in KICKOFF_SCHEMA, and it answers on standard output.
import { readFileSync } from 'node:fs';
import { text as readAll } from 'node:stream/consumers';

const LABEL = '(sample text)';
const prompt = await readAll(process.stdin);
const role = process.env.KICKOFF_ROLE ?? '';
const schema = process.env.KICKOFF_SCHEMA && JSON.parse(readFileSync(process.env.KICKOFF_SCHEMA, 'utf8'));

const CSV = 'One download holds one calendar year of invoices, as CSV.';
const NO_CREDIT_NOTES = 'Credit notes stay out of the first release.';
const BUTTON = 'The invoice list gets a year picker and a download button.';
const EMAIL = 'Large exports are built in the background and sent by email.';
const STREAM = 'The server streams the rows instead of building the file in memory.';
const FORMULAS = 'A cell that a spreadsheet would run as a formula is escaped.';

const RESEARCH = {
  findings: [
    { text: 'Invoices are read through one module, which an export can build on.', source: 'src/invoices.js' },
    { text: 'The server has no route that returns a file.', source: 'src/server.js' },
    { text: 'Spreadsheets run a cell that starts with an equals sign as a formula.', source: 'none' },
  ],
  options: [
    { option: 'Stream the file from a new route.', tradeoff: 'It needs no new service, but holds a connection open.' },
    { option: 'Build it in the background.', tradeoff: 'It suits any size, but needs a queue, storage and email.' },
  ],
  risks: ["A mistake in the account filter would expose another customer's invoices."],
  questions: ['How many invoices does the largest account have in a year?'],
  summary: 'Customers cannot export invoices today. The data is at hand; a route and a CSV writer are missing.',
};

const PERSONAS = {
  product: {
    position: 'Customers want one file for their accountant. Ship the smallest export that gives them that.',
    claims: [
      { text: CSV, evidence: 'The request asks for a year at a time.', category: 'scope' },
      { text: NO_CREDIT_NOTES, evidence: 'Nobody has asked for them yet.', category: 'non_goal' },
    ],
    questions: ['Do accountants need the tax in a column of its own?'],
  },
  design: {
    position: 'The export belongs beside the invoice list, and nobody should have to watch a spinner.',
    claims: [
      { text: BUTTON, evidence: 'That is where customers look for invoices.', category: 'task' },
      { text: EMAIL, evidence: 'A long wait looks like a failure.', category: 'decision' },
    ],
  },
  engineering: {
    position: 'One streaming route is enough, as long as it treats every cell as untrusted.',
    claims: [
      { text: STREAM, evidence: 'A route in src/server.js can write rows as it reads them.', category: 'decision' },
      { text: FORMULAS, evidence: 'Spreadsheets run cells that start with an equals sign.', category: 'decision' },
    ],
    risks: [{ text: "A wrong account filter would leak another customer's invoices.", severity: 'high' }],
  },
};

/** The ID or source that the prompt lists before a sentence. */
function nameOf(sentence) {
  const line = prompt.split('\n').find((line) => /^(C\d+ \(|meeting #\d+:)/.test(line) && line.includes(sentence));
  return /^(C\d+|meeting #\d+)/.exec(line ?? '')?.[0];
}

/** Design holds out for email in the second cycle, and is persuaded in the third. */
function annotation(persona) {
  const email = nameOf(EMAIL);
  const third = role !== 'debater_r2';
  const objects = persona !== 'design' || third;
  const reasons = {
    product: 'It turns one click into a wait for an email.',
    engineering: 'It needs a queue and storage, while a streamed download starts at once.',
  };
  return {
    objections: email && !third && objects ? [{ claim: email, reason: reasons[persona] }] : [],
    votes: email && objects ? { [email]: 'disagree' } : {},
    position: objects
      ? 'Stream one year as CSV from the invoice list.'
      : 'Stream it, but keep email for large accounts.',
    changed_because: persona === 'design' && third ? 'A streamed download starts at once, so nobody waits.' : '',
  };
}

function documents() {
  const [csv, button, stream, formulas] = [CSV, BUTTON, STREAM, FORMULAS].map(nameOf);
  return {
    goal: ['A customer downloads a year of invoices as one CSV file, instead of copying them one by one.'],
    scope: ['A route that exports one calendar year.', 'A year picker and a download button on the invoice list.'],
    non_goals: ['Credit notes.', 'Exports by email.'],
    decisions: [
      { text: CSV, reason: 'Every spreadsheet opens it.', source: csv },
      { text: STREAM, reason: 'Memory stays flat and the download starts at once.', source: stream },
      { text: FORMULAS, reason: "Invoice text must not run on a customer's computer.", source: formulas },
    ],
    acceptance: ["The file's total equals the invoice list's.", 'A year without invoices gives the header row alone.'],
    risks: [{ risk: "A wrong filter leaks another customer's invoices.", response: 'Test it with two accounts.' }],
    delegation: ['The route, the CSV writer, the button and their tests.'],
    background: ['Customers need a year of invoices for their accountant, and the server returns no files yet.'],
    constraints: [{ text: 'Invoices are read through the existing module only.', source: 'src/invoices.js' }],
    alternatives: [{ option: 'Send large exports by email.', why_not: 'It needs a queue and storage.' }],
    tasks: [
      { text: "List one year's invoices in src/invoices.js.", done_when: 'Both ends of the year pass.', source: csv },
      { text: 'Write the CSV rows.', done_when: 'Commas, quotes and formulas stay text.', source: formulas },
      { text: 'Add the route to src/server.js.', done_when: 'Two accounts get only their own rows.', source: stream },
      { text: 'Add the year picker and the button.', done_when: 'One click saves the file.', source: button },
    ],
    summary: 'Stream one year of invoices as CSV from a button on the invoice list.',
  };
}

function canned() {
  const persona = /^You speak for this point of view: (\w+)/m.exec(prompt)?.[1];
  if (!prompt.includes('a year of invoices as CSV')) return {};
  if (role === 'researcher') return RESEARCH;
  if (role === 'drafter') return schema.properties.tasks?.minItems ? documents() : {};
  if (!Object.hasOwn(PERSONAS, persona)) return {};
  return role === 'debater_r1' ? PERSONAS[persona] : annotation(persona);
}

/** The canned value where there is one that fits the schema, and labelled filling everywhere else. */
function fill(part, value, key) {
  if (part.enum) return part.enum.includes(value) ? value : part.enum[0];
  if (part.properties) {
    return Object.fromEntries(
      Object.entries(part.properties).map(([name, inner]) => [name, fill(inner, value?.[name], name)]),
    );
  }
  if (part.type === 'array') {
    const items = value ?? Array.from({ length: part.minItems ?? 0 });
    return items.slice(0, part.maxItems).map((item) => fill(part.items ?? {}, item, key));
  }
  if (part.type === 'boolean') return false;
  if (part.type === 'integer' || part.type === 'number')
    return Math.min(part.maximum ?? 5, Math.max(part.minimum ?? 5, 5));
  if (value === '' || (value === undefined && key === 'changed_because')) return '';
  // The second half of an entry needs no label of its own.
  const labelled = value && /^(reason|evidence|response|why_not|done_when|tradeoff)$/.test(key);
  return (labelled ? value : `${value ?? `A ${key.replaceAll('_', ' ')}.`} ${LABEL}`).slice(0, part.maxLength);
}

console.log(schema ? JSON.stringify(fill(schema, canned(), 'value')) : `No model wrote this answer. ${LABEL}`);
