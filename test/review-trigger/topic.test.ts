import fc from 'fast-check';
import { expect, it } from 'vitest';
import { checkTrigger, similarTopics } from '../../src/workflows/review/trigger/check.js';

it.each([
  ['Postgres vs MySQL for billing', 'MySQL or PostgreSQL for billing?'],
  ['Postgres vs MySQL for billing', 'Which database should we use for billing: Postgres or MySQL?'],
  ['Caching strategy for sessions', 'session cache strategy'],
  ['결제 DB 선택: Postgres vs MySQL', '결제 데이터베이스로 MySQL과 Postgres 중 뭘 쓸까'],
  ['Kafka vs SQS for orders', '주문에 Kafka를 쓸지 SQS를 쓸지'],
])('takes "%s" and "%s" for one topic', (a, b) => {
  expect(similarTopics(a, b)).toBe(true);
});

it.each([
  ['Postgres vs MySQL for billing', 'Redis vs Memcached for billing'],
  ['Postgres vs MySQL for billing', 'Postgres vs MySQL for analytics'],
  [
    'Postgres vs MySQL for the nightly EU invoice export job',
    'Postgres vs MongoDB for the nightly EU invoice export job',
  ],
  ['Postgres vs MySQL', 'Postgres vs MySQL vs DynamoDB'],
  ['C++ or Go for the agent', 'C# or Go for the agent'],
  ['billing', 'billing queue'],
  ['결제 서비스 인증 방식', '결제 서비스 캐시 방식'],
  ['', ''],
])('keeps "%s" and "%s" apart', (a, b) => {
  expect(similarTopics(a, b)).toBe(false);
});

it('tells apart two choices that are filed under one title', () => {
  const topic = (question: string): string => checkTrigger(`# Billing service redesign\n\n${question} Not sure.`).topic;
  expect(similarTopics(topic('Postgres or MySQL?'), topic('Redis or Memcached?'))).toBe(false);
  expect(similarTopics(topic('Postgres or MySQL?'), topic('MySQL or Postgres?'))).toBe(true);
});

it('is symmetric, and finds every topic like itself', () => {
  const topics = fc
    .array(fc.constantFrom('Redis', 'vs', 'or', 'for', 'billing', '결제를', 'SQS', '?'), { minLength: 1 })
    .map((words) => words.join(' '));
  const holds = fc.property(
    topics,
    topics,
    (a, b) => similarTopics(a, a) && similarTopics(a, b) === similarTopics(b, a),
  );
  fc.assert(holds, { seed: 4 });
});
