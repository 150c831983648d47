import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { runDebate } from '../../src/debate/debate.js';
import type { Receipt } from '../../src/debate/receipt.js';
import { seatsOf } from '../../src/debate/setup.js';
import { jsonSchemaOf } from '../../src/debate/shape.js';
import { openTemplates } from '../../src/repo/templates.js';
import { framerSchema, isAboutUx } from '../../src/workflows/idea/framing.js';
import { type Grounds, ground } from '../../src/workflows/idea/grounding.js';
import { expectedGain, FIELDS, nextToAsk, type Row, SOURCES } from '../../src/workflows/idea/ledger.js';
import { checkReceipt } from '../../src/workflows/idea/receipt-check.js';
import { redacted } from '../../src/workflows/idea/redaction.js';
import { faultsOf, scripted } from '../support/speakers.js';
import { IDEA, proposedRow } from './bench.js';

const grounds: Grounds = {
  request: IDEA,
  excerpts: [
    { path: 'README.md', text: 'The shop runs\non Node 20 only.', cut: false },
    { path: 'src/invoices.js', text: 'export function listInvoices() {}', cut: false },
  ],
  word: (key) => key,
};

function questionsFor(confidences: number[], allowance: object = {}): string[] {
  const rows = FIELDS.map((field, index): Row => {
    const confidence = confidences[index] ?? 6;
    return {
      ...ground(field, proposedRow(field), grounds),
      confidence,
      status: confidence > 6 ? 'answered' : 'assumed',
    };
  });
  const asked: string[] = [];
  for (;;) {
    const row = nextToAsk(rows, asked, { auto: false, deep_clarify: false, ...allowance });
    if (!row) return asked;
    asked.push(row.field);
  }
}

describe('the ledger', () => {
  test('asks about the highest expected gain, and once more only for a critical ambiguity', () => {
    expect(expectedGain({ field: 'done_evidence', confidence: 2 })).toBe(7.2);
    expect(questionsFor([3, 3, 1, 2, 1])).toEqual(['done_evidence']);
    expect(questionsFor([2, 1, 1, 2, 1])).toEqual(['scope_boundary', 'done_evidence']);
    expect(questionsFor([9, 9, 9, 9, 9])).toEqual([]);
  });

  test('never asks more than 2 questions, 3 when clarifying deeply, and none with auto', () => {
    const confidences = fc.array(fc.integer({ min: 1, max: 10 }), { minLength: 5, maxLength: 5 });
    const property = fc.property(confidences, (all) => {
      expect(questionsFor(all).length).toBeLessThanOrEqual(2);
      expect(questionsFor(all, { deep_clarify: true })).toHaveLength(Math.min(3, all.filter((one) => one < 7).length));
      expect(questionsFor(all, { auto: true, deep_clarify: true })).toEqual([]);
    });
    fc.assert(property, { seed: 1 });
  });

  test.each([
    ['code', 'runs on Node 20', { status: 'answered', source: 'project-doc', path: 'README.md', confidence: 9 }],
    ['user', 'function listInvoices', { status: 'answered', source: 'code', confidence: 9 }],
    ['user', 'Export a YEAR', { status: 'answered', source: 'user', confidence: 9 }],
    ['user', 'a year', { status: 'assumed', source: 'inferred', confidence: 6 }],
    ['inferred', 'export a year', { status: 'assumed', source: 'inferred', confidence: 6 }],
  ] as const)('credits a row from "%s" that quotes "%s" to where the words really are', (source, quote, row) => {
    expect(ground('goal', proposedRow('goal', { source, quote, confidence: 9 }), grounds)).toMatchObject(row);
  });

  test('holds a row without evidence below 7, with a consequence, whatever the model says', () => {
    const claims = fc.record({
      source: fc.constantFrom(...SOURCES),
      quote: fc.constantFrom('', 'words that are nowhere'),
      confidence: fc.integer({ min: 1, max: 10 }),
      if_wrong: fc.constantFrom('', ' \n'),
    });
    const property = fc.property(claims, (claim) => {
      const { status, confidence, if_wrong } = ground('goal', proposedRow('goal', claim), grounds);
      return status !== 'answered' && confidence <= 6 && if_wrong !== '';
    });
    fc.assert(property, { seed: 1 });
  });
});

test('a request about a screen must get a wireframe, in a schema that every vendor takes', () => {
  expect(['A settings page', '결제 화면 개선', 'Fix App.tsx'].map(isAboutUx)).toEqual([true, true, true]);
  expect(['Build a queue', 'Screenshot the page table', '배치 속도 개선'].map(isAboutUx)).toEqual([
    false,
    false,
    false,
  ]);
  expect(framerSchema(true, []).shape.wireframe.safeParse([]).success).toBe(false);
  expect(faultsOf(jsonSchemaOf(framerSchema(true, ['a.ts'])))).toEqual([]);
});

test('a receipt that lacks any part of the contract is refused', async () => {
  const seats = seatsOf([scripted('a'), scripted('b')]);
  const setting = { run: 'r', question: IDEA, language: 'en', seed: 1, timeoutSeconds: 5 } as const;
  const receipt = await runDebate({ ...setting, strategy: 'debate', seats, templates: openTemplates() });
  const check = (change: Partial<Receipt>): string | undefined =>
    checkReceipt({ ...receipt, ...change }, { strategy: 'debate', providers: ['b', 'a'] })?.code;
  expect(check({})).toBeUndefined();
  const faults: Partial<Receipt>[] = [
    { schema: undefined },
    { effective_strategy: 'fastest' },
    { requested_providers: ['a'] },
    { gate_status: 'blocked' },
    { round_history: receipt.round_history.slice(1) },
    { judge_status: 'failed' },
    { fresh_judge_session: undefined },
    { dissent: undefined },
  ];
  expect(faults.map(check)).toEqual(faults.map(() => 'invalid_receipt'));
});

test.each([
  ['see /home/kim/.ssh/config', 'see ~/.ssh/config'],
  ['C:\\Users\\Kim Lee\\notes.txt', '~\\notes.txt'],
  ['경로는/Users/김/문서', '경로는~/문서'],
  ['/srv/people/kim/a', '~/a'],
  ['api_key: "abc123def" and Bearer x1y2z3w4', 'api_key: "[REDACTED]" and Bearer [REDACTED]'],
  ['src/home/page.ts, https://example.com/home/a, token: required', null],
])('redacts %s', (text, expected) => {
  expect(redacted(text, '/srv/people/kim')).toBe(expected ?? text);
});
