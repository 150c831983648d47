import fc from 'fast-check';
import { expect, it } from 'vitest';
import { isProblem } from '../../src/core/problem.js';
import { decode } from '../../src/repo/text.js';
import { readBrainstorm } from '../../src/workflows/idea/reading.js';
import { checkDocuments } from '../../src/workflows/kickoff/documents.js';
import { readMeeting } from '../../src/workflows/kickoff/meeting-record.js';
import { newState, parseState, stateText } from '../../src/workflows/kickoff/state.js';
import { meeting, PLAN } from '../support/papers.js';

const SEEDED = { seed: 11, numRuns: 1000 };
const STATE = stateText(newState({ project: 'p', task_id: 't', topic: 'Topic', language: 'en', created_at: 'now' }));
const BRAINSTORM =
  '# BS-001: Alerts\n\n## Original idea\n\nWarn early.\n\n| Field | Status |\n|---|---|\n| goal | answered |\n';
const MARKS = ['', '\n', '---', '|', '#', '- ', '"', '{', ']', 'null', '`', '[TODO]', '__proto__', '\ud800', '결정'];

/** A good file with a few stretches cut out or typed over. */
function damaged(text: string): fc.Arbitrary<string> {
  const edit = fc.tuple(
    fc.nat(text.length),
    fc.nat(12),
    fc.oneof(fc.constantFrom(...MARKS), fc.string({ unit: 'binary' })),
  );
  return fc
    .array(edit, { minLength: 1, maxLength: 6 })
    .map((edits) => edits.reduce((rest, [at, cut, typed]) => rest.slice(0, at) + typed + rest.slice(at + cut), text));
}

const paper = (text: string): { path: string; text: string } => ({ path: 'file', text });

it.each<[string, string, (text: string) => unknown]>([
  ['state', STATE, (text) => parseState(text, 'file')],
  ['meeting record', Object.values(meeting('p')).join(), (text) => readMeeting(paper(text))],
  ['plan', PLAN, (text) => checkDocuments([paper(text), paper(text), paper(text)], { exists: () => false })],
  ['brainstorm', BRAINSTORM, readBrainstorm],
])('a damaged %s is read, or refused with its path, cause and remedy', (_, good, read) => {
  fc.assert(
    fc.property(damaged(good), (text) => {
      const result = read(text);
      expect(result).toBeTypeOf('object');
      for (const { path, message, remedy } of [result].flat().filter(isProblem))
        expect([path, message.length > 0, remedy.length > 0]).toEqual(['file', true, true]);
    }),
    SEEDED,
  );
});

it('a state reads back as our own, whatever its topic', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'binary', minLength: 1 }), (topic) => {
      const text = stateText(newState({ project: 'p', task_id: 't', topic, language: 'en', created_at: 'now' }));
      expect(parseState(decode(Buffer.from(text), 'file') as string, 'file')).toMatchObject({ sealed: { topic } });
    }),
    SEEDED,
  );
});
