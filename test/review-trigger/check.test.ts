import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { checkTrigger } from '../../src/workflows/review/trigger/check.js';

const NOTE = 'Postgres or DynamoDB? Not sure; the schema is hard to change later.';
const FILLER = 'The exporter reads one page of invoices and writes it out.\n\n';

function record(status: string, ending = ''): string {
  return `---
status: ${status}
---
# ADR-007: Queue for invoice jobs

## Constraints

- Runs in our own VPC

## Considered options

- Kafka
- SQS
- A table in Postgres

The message format is hard to change later, and it affects five services.

${ending}`;
}

function signalsOf(text: string): string[] {
  return checkTrigger(text).signals.map(({ signal }) => signal);
}

describe('a short note', () => {
  it.each([
    NOTE,
    'Torn between a monorepo and one repo per service.',
    'Should we move to gRPC? It would touch 12 services.',
    'We plan to change the API contract. The mobile and payments teams both depend on it.',
    'Maybe JWT, maybe server sessions. Either would work, but the auth scheme is painful to swap.',
    'We could shard by tenant or by date. Once data is in, there is no going back.',
    'We decided on Postgres. Still not sure whether to shard by tenant or by region.',
    'We agreed on REST in March. We need to revisit that: streaming affects all clients.',
    'Use `pg` or `mysql2`? Undecided.',
    'Kafka vs SQS. We agreed to decide on Friday, since it is hard to reverse.',
    'Postgres랑 DynamoDB 중에 뭘 쓸지 고민 중. 스키마는 나중에 바꾸기 어렵다.',
    '세션으로 갈지 JWT로 갈지 아직 못 정했다.',
    '인증 체계를 바꾸려고 한다. 플랫폼팀과 모바일팀 모두 관련된다.',
    '아마 모노레포가 나을 것 같은데 확실하지 않다. 서비스 5개에 영향이 간다.',
    'REST vs GraphQL. 둘 다 가능할 듯.',
    'We have two options for tenancy\n1. a database each\n2. shared tables',
    'I need to decide where uploads go. Perhaps on disk, or in a bucket.',
    'Status:\u00a0proposed\n\nOptions\n\n1. Kafka\n2. SQS',
    '알림을 폴링으로 받을 것인지 웹소켓으로 받을 것인지 논의해야 합니다.',
    "Auth: sessions or JWT. Haven't made up my mind.",
    'Which database should we use?\n\n- Postgres\n- MongoDB',
    'DB는 Postgres? Mongo? 잘 모르겠음',
  ])('triggers on an open choice: %s', (text) => {
    expect(checkTrigger(text)).toMatchObject({ trigger: true, excluded: null });
  });

  it.each([
    '',
    'The build might be slow today.',
    'Not sure why the test fails. Probably a timeout.',
    'You can install it with npm or yarn. You might need sudo.',
    'Ran the schema migration yesterday. It touched 14 files.',
    'TCP vs UDP: one keeps order, the other does not.',
    'Not sure about the cache size. It is not hard to change later.',
    'Was the outage on Monday or Tuesday?',
    'Deploy tomorrow or Friday? Not sure.',
    "Flaky test: not sure if it's the network or the clock.",
    'The API might return 404 or 410 for deleted items.',
    '# 프로세스 vs 스레드\n\n스레드는 메모리를 공유할 수도 있다.',
    '어제 배포를 마쳤다. 아마 내일 지표가 나올 것이다.',
    '아마존 S3 또는 GCS에 파일을 올릴 수 있다.',
  ])('stays quiet without one: %s', (text) => {
    expect(checkTrigger(text).trigger).toBe(false);
  });

  it.each([
    ['simple_task', 'Add a CRUD endpoint for tags. Not sure whether to use PUT or PATCH.'],
    ['simple_task', '날짜 유틸 함수 추가. dayjs로 할지 직접 만들지 고민 중.'],
    ['docs_formatting', 'Prettier or Biome for formatting? Not sure. It touches all files.'],
    ['docs_formatting', '린트 규칙을 켤지 말지 고민 중. 모든 파일을 수정해야 한다.'],
    ['agreed_direction', `${NOTE}\n\nUpdate: we decided on Postgres.`],
    ['agreed_direction', 'As agreed, we move to gRPC. It affects 12 services and might take a week.'],
    ['agreed_direction', 'Kafka vs SQS 비교 끝에 SQS를 쓰기로 했다. 나중에 바꾸기 어렵다.'],
    ['user_directed', 'Use Postgres. DynamoDB might be cheaper, but the schema is hard to change later.'],
    ['user_directed', 'Redis vs Memcached는 대표님 지시대로 Redis. 아마 서비스 4개에 영향.'],
  ])('is excluded as %s: %s', (name, text) => {
    expect(checkTrigger(text)).toMatchObject({ trigger: false, excluded: { case: name } });
  });

  it('names its topic, options and constraints', () => {
    expect(
      checkTrigger(`# Notes\n\nShould we use Postgres, MySQL or DynamoDB for billing?\nIt must run in Seoul.`),
    ).toMatchObject({
      topic: 'Should we use Postgres, MySQL or DynamoDB for billing?',
      options: ['Postgres', 'MySQL', 'DynamoDB'],
      constraints: ['It must run in Seoul.'],
    });
    expect(checkTrigger('Kafka와 SQS 중에 고민 중').options).toEqual(['Kafka', 'SQS']);
  });
});

describe('a decision record', () => {
  it('triggers while proposed, and gives the line of each passage', () => {
    const stakes = [{ line: 16, text: 'The message format is hard to change later, and it affects five services.' }];
    expect(checkTrigger(record('proposed'))).toEqual({
      trigger: true,
      excluded: null,
      topic: 'Queue for invoice jobs: Kafka vs SQS vs A table in Postgres',
      options: ['Kafka', 'SQS', 'A table in Postgres'],
      constraints: ['Runs in our own VPC'],
      signals: [
        { signal: 'uncertainty', passages: [{ line: 2, text: 'status: proposed' }] },
        {
          signal: 'alternatives',
          passages: ['Kafka', 'SQS', 'A table in Postgres'].map((text, at) => ({ line: 12 + at, text })),
        },
        { signal: 'impact', passages: stakes },
        { signal: 'reversal_cost', passages: stakes },
      ],
    });
  });

  it.each(['accepted', 'Superseded by ADR-9', 'proposed → accepted', '승인됨', '결정'])(
    'is settled by the status %s',
    (status) => {
      expect(checkTrigger(record(status))).toMatchObject({
        trigger: false,
        excluded: { case: 'agreed_direction', passage: { line: 2 } },
      });
    },
  );

  it.each([
    '**Status:** X',
    '## Status\n\nX',
    '- 상태: X',
    '| Key | Value |\n|---|---|\n| Status | X |',
    'Date: 2027-01-02 | Status: X',
  ])('reads a status written as %j', (field) => {
    const text = (status: string): string =>
      `# Queue\n\n${field.replace('X', status)}\n\n## Options\n\n- Kafka\n- SQS\n`;
    expect(checkTrigger(text('Proposed')).trigger).toBe(true);
    expect(checkTrigger(text('Accepted')).excluded?.case).toBe('agreed_direction');
    expect(checkTrigger(text('Proposed / Accepted / Rejected')).excluded?.case).toBe('docs_formatting');
  });

  it('is settled by a decision section only when that is filled in', () => {
    expect(checkTrigger(record('', '## Decision\n\nSQS, for its price.')).trigger).toBe(false);
    expect(checkTrigger(record('', '## Decision\n\nTBD')).trigger).toBe(true);
  });

  it('keeps the open entry of a log apart from the settled ones', () => {
    const log = `# Log\n\n## Queue\n\nStatus: accepted\n\nKafka vs SQS affects five services.\n\n## Store\n\nStatus: open\n\nS3 vs GCS.`;
    expect(signalsOf(log)).toEqual(['uncertainty', 'alternatives']);
  });
});

describe('a long document', () => {
  it('triggers on what a meeting left open, not on what it agreed', () => {
    const meeting = `# Meeting: export\n\n${FILLER.repeat(30)}CSV vs XLSX? Hard to change later.\n\n## Final agreements\n\n1. CSV.\n\n## Open items\n\n`;
    expect(checkTrigger(`${meeting}- Whether credit notes belong in the file.`).trigger).toBe(false);
    expect(checkTrigger(`${meeting}- None.`).trigger).toBe(false);
    expect(checkTrigger(`${meeting}- Whether to queue with Kafka or SQS.`)).toMatchObject({
      trigger: true,
      options: ['Kafka', 'SQS'],
    });
  });

  it('does not add up signals that have nothing to do with each other', () => {
    expect(
      checkTrigger(`We are not sure it is fast.\n\n${FILLER.repeat(40)}The DB schema is used by many services.`)
        .trigger,
    ).toBe(false);
  });

  it('finds a choice far down, on its own line', () => {
    const { trigger, signals } = checkTrigger(`${FILLER.repeat(3000)}${NOTE}`);
    expect(trigger).toBe(true);
    expect(signals.at(-1)?.passages[0]?.line).toBe(6001);
  });

  it.each([
    ['```', '```'],
    ['~~~~md', '~~~~'],
    ['<!--', '-->'],
  ])('ignores what stands between %s and %s, however long', (open, close) => {
    const hidden = `${open}\n${`${NOTE}\n\n`.repeat(1500)}${close}\n\n`;
    expect(signalsOf(hidden)).toEqual([]);
    expect(checkTrigger(hidden + NOTE).trigger).toBe(true);
  });
});

describe('the output of a deliberation', () => {
  it.each([
    ['review_report', '## Multi-LLM Review 결과'],
    ['review_report', '---\ntype: review\n---'],
    ['review_report', '# Storage\n\n## Consensus\n\n## Disagreements\n\n## Recommended direction'],
    ['review_report', '# 저장소\n\n### 합의 사항\n\n### 미합의 / 주의 사항\n\n### 권장 방향'],
    ['review_report', '# Storage\n\nStrategy: debate · Speakers: a, b · Rounds: 2'],
    ['transcript', '# Transcript: storage'],
    ['transcript', '# Storage\n\n## Round 1\n\n### claude'],
    ['transcript', '# 저장소\n\n## 1라운드 — codex\n\n## 2라운드 — codex'],
    ['transcript', '# Storage\n\n## Round 1\n\n### Skeptic (mine)\n\n## All claims'],
    ['brainstorm', '# BS-012: Storage'],
    ['brainstorm', '# 저장소\n\n## 원본 아이디어\n\n## ICE 스코어링 — Top 3'],
  ])('never triggers as a %s: %j', (name, head) => {
    expect(checkTrigger(`${head}\n\n${NOTE}`)).toMatchObject({ trigger: false, excluded: { case: name } });
  });

  it.each(['## Round 1\n\n## Round 2', '## 1라운드\n\n## 2라운드'])('is not any text with rounds: %j', (rounds) => {
    expect(checkTrigger(`# Storage benchmark\n\n${rounds}\n\n${NOTE}`).trigger).toBe(true);
  });

  it('is not confused with a note that mentions one', () => {
    expect(checkTrigger(`# Transcript storage\n\nFrom the review of BS-012. ${NOTE}`).trigger).toBe(true);
  });
});

describe('any text', () => {
  const lines = fc.constantFrom(
    NOTE,
    '',
    '---',
    '```',
    '## Decision',
    '## Options',
    '## 미결 사항',
    '- Kafka',
    '- SQS',
    'Status: open',
    'Status: accepted',
    '| a | b |',
    '> 아마',
    '<!--',
  );
  const documents = fc.array(fc.oneof(lines, lines, fc.string()), { maxLength: 20 }).map((all) => all.join('\n'));

  it('triggers exactly on two signals and no exclusion, with lines that exist', () => {
    const holds = fc.property(documents, (text) => {
      const { trigger, signals, excluded } = checkTrigger(text);
      expect(trigger).toBe(signals.length >= 2 && excluded === null);
      for (const { line } of signals.flatMap(({ passages }) => passages))
        expect(text.split('\n')[line - 1]).toBeDefined();
    });
    fc.assert(holds, { seed: 4, numRuns: 300 });
  });

  it('reads the same with a byte order mark, CRLF and decomposed Hangul', () => {
    const holds = fc.property(documents, (text) => {
      expect(checkTrigger(`\ufeff${text.replaceAll('\n', '\r\n').normalize('NFD')}`)).toEqual(checkTrigger(text));
    });
    fc.assert(holds, { seed: 4, numRuns: 100 });
  });
});
