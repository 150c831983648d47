import { oneLine } from '../../../core/escape.js';
import { fold } from '../../../core/names.js';
import type { Findings } from './decision.js';
import type { Document } from './document.js';
import { namedOptions } from './options.js';

const LONGEST_TOPIC = 160;
const NUMBERING = /^(?:[a-z]{2,5}[- ]?\d{1,5}[:.]|(?:adr|rfc)[- ]?\d{0,5}:?|\d{1,4}\.) [-–— ]*/i;

/** Words that any topic might hold. */
const FILLER = new Set(
  `a an the of for to in on at as by with and or vs versus between is are be it its this that our we i do does should shall
  could would can which what whether how use using choose choosing choice pick picking select selecting selection decide
  deciding decision go better best option not sure maybe new need open question note meeting memo todo draft adr rfc s
  still yet adopt adopting either one research plan context checklist 리서치 미팅 계획 계획서 맥락 체크리스트
  중 중에 중에서 사이 어느 어떤 무엇 뭐 뭘 것 쪽 게 대 및 또는 아니면 혹은 위한 대한 선택 선정 결정 검토 비교 고민 사용 도입 여부 필요 아직
  메모 노트 회의 회의록 쓸까 쓸지 갈까 갈지 할까 할지 좋을까 좋을지 나을까 나을지 써야 모르겠다 방식 방안`.split(/\s+/),
);

/** Spellings of one thing, the first being the one compared. */
const SYNONYMS = new Map(
  `postgres postgresql pg 포스트그레스,mongo mongodb 몽고,dynamo dynamodb,kubernetes k8s 쿠버네티스,javascript js,typescript ts,
  database db 데이터베이스 디비,auth authentication 인증,cache caching 캐시 캐싱,billing 청구 과금,payment 결제,order 주문,
  queue 큐,message messaging 메시지,session 세션,storage store 저장소 스토리지,service 서비스,server 서버,schema 스키마,
  search 검색,log logging 로그 로깅,deploy deployment 배포,migrate migration 마이그레이션,monorepo 모노레포,
  polyrepo multirepo 폴리레포 멀티레포,redis 레디스,kafka 카프카,user 사용자,notification 알림,strategy 전략,event 이벤트`
    .split(',')
    .flatMap((group) => {
      const words = group.trim().split(' ');
      return words.map((word) => [word, words[0] as string] as const);
    }),
);

const PARTICLE = /(?:에서는|에서|으로|에는|이랑|이냐|할까|할지|하기|하는|[은는이가을를의에로와과랑용냐])$/;

/** The words that tell one topic from another, without their endings. */
export function termsOf(topic: string): Set<string> {
  const text = fold(topic.slice(0, 1000))
    .replace(/\d{4}-\d\d-\d\d/g, ' ')
    .replace(/(?<=[a-z\d])[가-힣]{1,2}(?![가-힣])/g, (tail) =>
      SYNONYMS.has(tail) ? tail : tail.replace(PARTICLE, ''),
    );
  const terms = new Set<string>();
  for (const [word] of text.matchAll(/[가-힣]+|(?:(?![가-힣])[\p{L}\p{N}])+[+#]*/gu)) {
    const bare = word.replace(PARTICLE, '').replace(/(?<=[a-z]{2}[^s])s$/, '');
    if (FILLER.has(word) || FILLER.has(bare) || !bare) continue;
    const stem = bare.length < 2 ? word : bare.replace(/(?<=[a-z]{4})(?:ing|ed|e)$/, '');
    terms.add(SYNONYMS.get(word) ?? SYNONYMS.get(bare) ?? stem);
  }
  return terms;
}

/** A line that names the open choice. A bare title ("Database", "Notes") would make different choices look alike. */
export function topicOf(
  { title, sentences }: Document,
  { question, isWhole }: Findings,
  options: readonly string[],
): string {
  const heading = title?.text.replace(NUMBERING, '') ?? '';
  const name = termsOf(heading).size > 0 ? heading : '';
  const opening = sentences.find(({ isHeading }) => !isHeading)?.text ?? '';
  const asked = question && question.line !== title?.line && termsOf(question.text).size > 0 ? question.text : '';
  const choice =
    options.length >= 2 && options.every((option) => option.length <= 40) ? options.slice(0, 4).join(' vs ') : '';
  // A sentence that names the options also says what they are for.
  const stated = [asked, name ? '' : opening].find((text) => namedOptions(text).length > 0);
  if (!name) return oneLine(stated ?? `${asked || opening || heading} ${choice}`, LONGEST_TOPIC);
  const detail =
    namedOptions(name).length > 0 ? '' : isWhole ? (stated ?? choice) || (termsOf(name).size < 3 ? asked : '') : asked;
  return oneLine(detail ? `${name}: ${detail}` : name, LONGEST_TOPIC);
}

/**
 * Whether one review answers both topics: one says what the other says and little more, or they differ in a small
 * share of their words and in none of their options. Word order, endings and common synonyms do not matter.
 */
export function similarTopics(a: string, b: string): boolean {
  const [first, second] = [termsOf(a), termsOf(b)];
  if (first.size === 0 || second.size === 0) return a.trim() !== '' && fold(oneLine(a)) === fold(oneLine(b));
  const shared = [...first].filter((term) => second.has(term)).length;
  const union = first.size + second.size - shared;
  if (shared === union) return true;
  const lacksOption = (topic: string, other: Set<string>): boolean =>
    namedOptions(oneLine(topic.slice(0, 500))).some((option) => [...termsOf(option)].some((term) => !other.has(term)));
  const bothOffer = [a, b].every((topic) => namedOptions(oneLine(topic.slice(0, 500))).length > 0);
  if (bothOffer && (lacksOption(a, second) || lacksOption(b, first))) return false;
  if (shared === Math.min(first.size, second.size)) return shared >= 2 && shared * 2 >= union;
  return shared * 4 >= union * 3 && !lacksOption(a, second) && !lacksOption(b, first);
}
