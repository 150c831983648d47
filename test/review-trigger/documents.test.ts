import { describe, expect, it } from 'vitest';
import { checkTrigger } from '../../src/workflows/review/trigger/check.js';

/** Neutral prose that makes a document longer than a note. */
const EN = `## Background\n\n${'The exporter reads one page of invoices and writes it out. '.repeat(25)}\n\n`;
const KO = `## 배경\n\n${'내보내기 작업은 청구서를 한 쪽씩 읽어서 파일에 기록한다. '.repeat(45)}\n\n`;

/** A name, a title, the text while the choice is open, and what is added once it is made. */
const TWINS = [
  [
    'a plain list under a call for a decision',
    '# Backup keys',
    '## Decision required\n\n- Ask for a passphrase at each start\n- Keep a key in the system keychain',
    '## Decision\n\nThe keychain.',
  ],
  [
    'a list to choose from',
    '# Tenant isolation',
    '## Open questions\n\nPick one before the beta:\n\n1. A database for each tenant\n2. Shared tables with row security',
    '## Decision\n\nShared tables, from the beta on.',
  ],
  [
    'one undecided sentence in prose',
    '# Export service',
    '## Delivery\n\nWe have not decided whether jobs go through Kafka or SQS.',
    'Update: we went with SQS.',
  ],
  [
    'a doubt beside its alternatives',
    '# Search',
    '## Index\n\nWe could either extend Postgres or run OpenSearch. This is still an open question.',
    '## Decision\n\nExtend Postgres.',
  ],
  [
    'approaches with pros and cons',
    '# Leaving the old state library',
    '## Possible approaches\n\n### Rewrite\n\nPros: a clean start.\n\nCons: slow.\n\n### Adapter\n\nPros: gradual.\n\nCons: two layers.',
    '## Outcome\n\nThe adapter ships in March.',
  ],
  [
    'research that ends in advice',
    '# Research: job queues',
    '## Comparison\n\n| | BullMQ | pg-boss |\n|---|---|---|\n| Needs | Redis | Postgres |\n\n## Recommendation\n\npg-boss, as it adds no server.',
    '## Decision\n\npg-boss.',
  ],
  [
    'a meeting that agreed on something else',
    '# Weekly sync',
    '## Discussion\n\nGraphQL vs REST for the partner API. The team is split.\n\n## Decisions\n\n- The beta starts in May.',
    '- We agreed on REST for the partner API.',
  ],
  [
    'a decision section that explains the wait',
    '# ADR 4: File storage',
    '## Options\n\n- S3\n- A shared disk\n\n## Decision\n\nNot made yet. The load test runs next week.',
    '## Final decision\n\nS3.',
  ],
  [
    'a decision with high stakes and no list',
    '# Accounts',
    '## Keys\n\nWe still need to decide how accounts are keyed. The primary key is hard to change later.',
    'We decided that accounts are keyed by UUID.',
  ],
  [
    'a table of options under an open heading',
    '# Job delivery',
    '## Open decision\n\n| Option | Cost |\n|---|---|\n| Poll | low |\n| Push | high |',
    '## Decision\n\nPoll.',
  ],
  [
    'lettered options in bold',
    '# Job delivery',
    '## The ways\n\n- **A. Poll.** Simple.\n- **B. Push.** Fast.\n\nNo option has been selected.',
    '## Our choice\n\nPush.',
  ],
  [
    'questions of the writer',
    '# Job storage',
    '## Questions\n\n- Should jobs live in Postgres or in Redis?\n- Do we need one queue for each tenant, or a shared one?',
    '## Decision\n\nOne shared queue in Redis.',
  ],
  [
    'options that are only weighed',
    '# Job delivery',
    '## Option A: poll\n\nPros: simple.\n\n## Option B: push\n\nCons: more to run.',
    '## Conclusion\n\nPush has run since version 2.',
  ],
  [
    '번호를 붙인 방법',
    '# 알림 전달',
    '## 방법 1. 폴링\n\n단순하다.\n\n## 방법 2. 웹소켓\n\n빠르다. 어느 것으로 할지 정해야 한다.',
    '## 선택\n\n웹소켓.',
  ],
  [
    '결정을 요청하는 목록',
    '# 백업 키 관리',
    '## 결정 필요\n\n다음 중 하나를 고른다.\n\n- 시작할 때마다 암호 입력\n- 운영체제 키체인에 보관',
    '## 결정\n\n키체인에 보관한다.',
  ],
  [
    '본문 속의 미정 문장',
    '# 내보내기 서비스',
    '## 전달\n\n작업을 Kafka로 보낼지 SQS로 보낼지는 아직 정하지 않았다.',
    '추가: SQS로 결정했다.',
  ],
  [
    '장단점만 적은 방안',
    '# 알림 전달',
    '## 방안 비교\n\n### A안: 폴링\n\n- 장점: 단순하다\n- 단점: 느리다\n\n### B안: 웹소켓\n\n- 장점: 빠르다\n- 단점: 연결 관리',
    '## 결정\n\nB안.',
  ],
  [
    '추천으로 끝나는 조사',
    '# 작업 큐 조사',
    '## 선택지\n\n1. BullMQ\n2. pg-boss\n\n## 추천\n\n서버가 늘지 않는 pg-boss.',
    '## 사용자 방향\n\n추천대로 진행',
  ],
  [
    '다른 안건만 합의한 회의',
    '# 주간 회의',
    '## 논의\n\n파트너 API는 GraphQL과 REST 중 의견이 갈렸다.\n\n## 결정 사항\n\n- 베타는 5월에 연다.',
    '- 파트너 API는 REST로 하기로 했다.',
  ],
  [
    '고민 중인 항목',
    '# 피드 작업 메모',
    '## 고민 중인 것\n\n선택지:\n1. 쓸 때 피드를 만들어 둔다\n2. 읽을 때 모은다',
    '## 최종 결정\n\n읽을 때 모은다.',
  ],
] as const;

describe.each([
  ['short', (): string => ''],
  ['long', (title: string): string => (/[가-힣]/.test(title) ? KO : EN)],
])('a %s document', (_, background) => {
  it.each(TWINS)('triggers until the choice is made: %s', (_name, title, open, settled) => {
    const text = `${title}\n\n${background(title)}${open}\n`;
    expect(checkTrigger(text).trigger, 'open').toBe(true);
    expect(checkTrigger(`${text}\n${settled}\n`).trigger, 'settled').toBe(false);
  });

  it.each([
    [
      '# Exporter',
      '## Installation\n\n### Option 1: npm (recommended)\n\nIt might take a minute.\n\n### Option 2: Docker',
    ],
    ['# Exporter', '## Options\n\n- `--since` may be a date\n- `--format` might be ignored'],
    ['# Crash on empty file', 'Status: open\n\nThe schema check throws on an empty file.'],
    ['# Export plan', '## Open questions\n\n- Should the button be blue or green?\n- Who writes the announcement?'],
    ['# Export plan', '## Open questions\n\n- Should we stream or buffer? Resolved: stream.\n- [x] CSV or XLSX? CSV.'],
    ['# Export plan', '## Open questions (resolved)\n\n- Kafka or SQS? SQS.'],
    ['# Export plan', '## Open items\n\n- The schema migration runs on Monday.'],
    [
      '# Queue',
      '## Options\n\n### Option A: SQS (chosen)\n\nPros: cheap.\n\n### Option B: Kafka\n\nCons: more to run.',
    ],
    [
      '# Queue',
      'Jobs go through SQS.\n\n## Alternatives considered\n\n- Kafka. Cons: more to run.\n- Cron. Cons: slow.',
    ],
    [
      '# Queue',
      '| Status | Owner |\n|---|---|\n| done | ops |\n\n## Options\n\n- Kafka\n- SQS\n\n## Todo\n\nDecide soon.',
    ],
    ['# Processes vs threads', '## Processes\n\nPros: isolation.\n\n## Threads\n\nPros: shared memory.'],
    [
      '# {title}',
      '## Options\n\n- Option A: {first way}\n- Option B: {second way}\n\n## Decision\n\n{the choice}\n\n{its reason}',
    ],
    ['---\nname: Idea\nabout: Suggest a design\n---', '## Open questions\n\nShould we build it or buy it?'],
    ['# 내보내기 계획', '## 논의 필요\n\n- 없음. CSV와 XLSX 중 CSV를 쓴다.'],
    ['# 내보내기 계획', '## 변경 파일 후보\n\n- export.ts\n- page.ts\n\n## 미결 사항\n\n- 담당자 미정'],
    ['# 큐', '## 검토한 대안\n\n### A안: SQS (채택)\n\n- 장점: 싸다\n\n### B안: Kafka\n\n- 단점: 운영 부담'],
    ['# 캐시 공부', '## 로컬 캐시\n\n- 장점: 빠르다\n\n## 분산 캐시\n\n- 장점: 공유된다'],
  ])('stays quiet when nothing that matters is open: %s %j', (title, body) => {
    expect(checkTrigger(`${title}\n\n${body}\n\n${background(title)}`).trigger).toBe(false);
  });
});

describe('a proposed record that has chosen', () => {
  const record =
    '# Hosting\n\nStatus: proposed\n\n## Options\n\n- Pages\n- A server\n\n## Decision\n\nPages, as it is free.';

  it('is left alone while little hangs on it', () => {
    expect(checkTrigger(record)).toMatchObject({ trigger: false, excluded: { case: 'agreed_direction' } });
  });

  it('triggers when the choice is hard to undo', () => {
    expect(checkTrigger(`${record} The URLs are hard to change later.`).trigger).toBe(true);
  });
});
