import { anyOf } from './cues.js';

/** `open` and `draft` say less than `pending`: any ticket is open, and any unfinished text a draft. */
export type Status = 'pending' | 'open' | 'draft' | 'settled' | 'template';

const PENDING = anyOf(
  /\b(?:propos(?:ed|al)|pending decision|decision (?:pending|needed|required)|undecided|unresolved|tbd|rfc|reopened|(?:under|in|for) (?:review|discussion|consideration)|needs?[ -](?:a )?(?:decision|discussion)|awaiting (?:a )?decision|exploring|discussion)\b/,
  /\bnot (?:yet )?(?:decided|accepted|approved)\b|제안|미정|미결|미확정|(?:결정|승인|확정|합의) ?(?:대기|필요|전|보류)|(?:검토|논의) ?(?:중|필요|대기)|재검토/,
);
const OPEN = /\b(?:open|pending|awaiting|blocked|deferred|investigating)\b|보류|열림|조사 ?중/i;
const DRAFT = /\b(?:draft|wip)\b|초안|작성 ?중/i;
const SETTLED = anyOf(
  /\b(?:accepted|approved|decided|adopted|agreed|final|implemented|done|completed?|resolved|closed|rejected|superseded|deprecated|withdrawn|shipped|fixed|merged)\b/,
  /승인|채택|확정|결정|합의|완료|수락|폐기|기각|대체|반려|적용|해결/,
);

/** What a status field means. One that still lists every value belongs to a template. */
export function statusOf(field: string): Status | undefined {
  const value =
    field
      .slice(0, 200)
      .replace(/~~[^~]*~~/g, '')
      .split(/→|->/)
      .at(-1) ?? '';
  const first = (part: string): Status | undefined => {
    const found = (
      [
        [PENDING, 'pending'],
        [OPEN, 'open'],
        [DRAFT, 'draft'],
        [SETTLED, 'settled'],
      ] as const
    )
      .map(([pattern, status]) => ({ at: part.search(pattern), status }))
      .filter(({ at }) => at >= 0);
    return found.sort((a, b) => a.at - b.at)[0]?.status;
  };
  const listed = value
    .split(/[|/,]/)
    .filter((part) => part.trim().length < 16)
    .map(first);
  return listed.some((status) => status && status !== 'settled') && listed.includes('settled')
    ? 'template'
    : first(value);
}

export const STATUS_KEY =
  /^(?:(?:decision |adr |rfc |current )?status|state|(?:문서 |결정 |진행 |현재 )?상태)(?: ?\((?:status|상태)\))?$/i;

/** What a heading says of the text under it. */
export type Role = 'open' | 'decided' | 'options' | 'recommendation' | 'constraints' | 'status' | 'aside';

const ROLES: readonly (readonly [Role, RegExp])[] = [
  ['status', anyOf(STATUS_KEY, /^(?:metadata|메타 ?데이터|문서 정보)$/)],
  // "Open questions (resolved)" is no longer open.
  [
    'decided',
    /(?:[(→—–-] ?)(?:all )?(?:resolved|decided|answered|closed|(?:모두 )?(?:해결|해소|결정|확정)(?:됨| ?완료)?)(?:$|[),]| ?[(\d])/i,
  ],
  [
    'open',
    anyOf(
      /\b(?:open|unresolved|outstanding|pending|remaining|unanswered) (?:\w+ )?(?:questions?|decisions?|items?|points?)\b|^(?:open|unresolved)(?: issues)?$|\bundecided\b/,
      /\b(?:decisions?|input) (?:needed|required|requested|request|pending|to (?:be )?ma[kd]e)\b|\bquestions? (?:to (?:answer|resolve|settle)|for (?:the team|discussion|review))|^(?:still open|not (?:yet )?decided|(?:for|needs) discussion|parking lot)|\bto (?:be )?decided?\b|\bneeds? (?:a )?decision\b/,
      /미결|미정|미해결|미합의|미확정|(?:열린|열려 있는) (?:질문|문제|결정|쟁점)|남은 (?:질문|쟁점|결정)|오픈 (?:이슈|질문)|(?:결정|논의|합의)[이가]? ?(?:필요|대기|요청)|(?<![가-힣])(?:정해야|정할 것|결정할|결정해야|논의할|논의해야)|고민 ?(?:중|사항|거리)|(?:판정|판단) ?(?:요청|필요)|보류 ?(?:사항|안건|$)|(?:추후|추가) 논의/,
    ),
  ],
  ['constraints', /\b(?:constraints?|requirements?|decision drivers)\b|제약|요구 ?사항|결정 (?:요인|기준|동인)/i],
  [
    'decided',
    anyOf(
      /^(?:the |final |key |design )?(?:decisions?|agreements?|resolution)(?: outcome| made| taken| and rationale)?(?:$|:| \()|^(?:chosen|selected|decided|resolved)\b|^(?:outcome|verdict|(?:our|final) choice|what we (?:decided|chose|agreed))$|^why we (?:chose|picked|went)/,
      /^(?:최종 |주요 )?(?:결정|합의|확정|의사 ?결정)(?:된)? ?(?:사항|내용|결과|안)?(?:$|:| ?\()|^최종 (?:선택|결론)|^선택$|^채택|^사용자 (?:방향|결정|지시)|선[택정](?:한)? 이유/,
    ),
  ],
  [
    'aside',
    /\b(?:faq|frequently asked|references|prior art|non-goals|out of scope|future (?:work|possibilities)|rejected|examples?)\b|자주 묻는|참고 (?:자료|문헌)|예[시제]|기각/i,
  ],
  [
    'options',
    /(?<![([,.] ?)\b(?:options|alternatives|approaches|candidates|(?:possible|potential|candidate) (?:solutions|designs|directions|fixes)|(?:ways|paths) forward)\b(?![.\]])|^solutions$|선택지(?! ?[a-f\d])|(?<!(?:파일|테스트|작업|기능|대응|검증|실행|설정) )(?:대안|후보|옵션|방안)(?:들|군)?(?:$| ?\(| 비교| 검토| 분석)/i,
  ],
  [
    'recommendation',
    /^(?:(?:my|our|final|tentative|current) )?(?:recommendations?|leaning|recommended (?:option|approach|direction))(?:$|:| [(–—-])|^(?:최종 )?(?:추천|권고|권장) ?(?:안|방향|방안|사항)?(?:$|:| ?\()|^잠정 결론/i,
  ],
];

export function roleOf(heading: string): Role | undefined {
  const title = heading.replace(/^[^\p{L}]+/u, '').replace(/:$/, '');
  return ROLES.find(([, pattern]) => pattern.test(title))?.[0];
}

/** Stands where a decision will be written. */
export const PLACEHOLDER =
  /^[([{<_]|^[^\p{L}\d]*$|^(?:tbd|todo|pending|none|not yet|not (?:made|taken)|no decision|open[.:]|deferred|awaiting|to be)(?!\w)|^(?:미정|보류|추후|대기|아직|없음)/iu;

/** Says that there is nothing, or nothing any more, under an open heading. */
export const NOTHING_OPEN =
  /^(?:none|n\/a|nothing|no (?:open|unresolved)|all resolved|\[x\]|~~)|^(?:해당 |특이사항 )?없[음다습]|\b(?:resolved|answered):|해결됨/i;

/** Follows a question on its line, and answers it. */
export const ANSWER =
  /^[(→—–>= -]*(?:yes|no[,.:]|no [—–-]|answer|resolved|decided|decision:|deferred|out of scope|not (?:now|for now|in v)|initial(?:ly)?:|default:|a:|아니[오요]|답:|결정:|확정|해결|범위 밖)|^(?:→|=>|->)/i;

/** Marks one of the options as the one that was taken. */
export const TAKEN =
  /[(—–[] ?(?:✅ ?)?(?:chosen|selected|accepted|adopted|채택|선택됨|선정|확정)(?:됨|함)?(?:[)\]]|$)/i;

export const AGREED = anyOf(
  /\b(?:we|i|team)(?:'ve| have| has| had)?(?: already| finally| all)? (?:decided|agreed|chose|chosen|picked|selected|settled on|went with|opted|adopted)\b/,
  /\b(?:we're|we are|we'll|we will) (?:going with|go with|use|adopt)\b|^(?:decided|agreed|settled|going with|went with|chose|picked|chosen option)\b|^(?:[\w.-]+ ){1,2}it is[.!]|^(?:final )?decision(?: \([^()]{1,30}\))?: (?!tbd|pending|open|none|defer|.*\b(?:or|vs)\b)/,
  /\b(?:as|already|was|been|it's|is) (?:agreed|decided|settled|approved)\b|\bdecision (?:is final|(?:was|has been) made)\b/,
  /기로 (?:했|하였|함|한다|결정|합의)|로 (?:최종 )?(?:결정|확정|합의)(?:했|하였|함|됨|됐|되었|한다|\.|$)|(?:채택|선택|선정|결정|확정|합의)(?:했|하였|됐|되었|됨|하게 되었)|채택(?:함|한다)/,
  /로 (?:정했|간다|갑니다|(?:진행)?[하가](?:시죠|겠습니다))|(?:합의|결정|확정)[된한] (?:대로|방향)|^(?:최종 )?(?:결정|결론)(?: ?\([^()]{1,30}\))?: (?!미정|보류|아직)/,
);

export const DIRECTED = anyOf(
  /\b(?:user|client|customer|cto|ceo|lead|owner|manager|boss|management) (?:has )?(?:explicitly )?(?:said|told|asked|specified|instructed|directed|mandated|insists|requires)\b.{0,20}\b(?:use|go|to|that)\b/,
  /\b(?:per|by) (?:the )?[\w']+ (?:instructions?|directive|order)\b|\bnot (?:up for|open to) (?:debate|discussion)\b|\b(?:do not|don't|no need to) (?:consider|evaluate|compare|debate|discuss)\b|\bjust (?:use|go with)\b(?<=^.{0,16})/,
  /지시(?:에 따라|대로|했|함|로|사항)|(?:사용자|고객|대표|팀장|cto)\S{0,3} .{0,40}(?:지정|지시)|(?:로|으로) (?:진행|구현)?(?:해 ?줘|해 ?주세요|하세요|할 것|하라)|(?:비교|검토|논의)(?:하지 ?마|[는가]? 불필요)/,
);

/** An order. It settles a short note, where no tutorial or list of options could be speaking. */
export const COMMAND = /^(?:please )?(?:use|go with|stick with)\b(?!.*\b(?:or|vs)\b)/i;

/** Agreeing to decide later, or supposing a decision, settles nothing. */
export const UNSETTLING = anyOf(
  /\b(?:if|once|until|whether|before|nothing)\b.{0,30}\b(?:decided|agreed|chose|settled|approved|use|go)|\bwhichever\b|\bto (?:defer|postpone|discuss|revisit|decide|compare|evaluate)\b/,
  /(?:논의|검토|결정|보류|비교|연기)하기로|(?:미루|정하)기로/,
);
