/**
 * The wording of the five signals, in English and Korean. Each pattern runs on one sentence of bounded length, and
 * every gap in a pattern is bounded too.
 */

/** One case-blind pattern out of many. */
export function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join('|'), 'i');
}

/** A choice is reported as not made. That holds beside decisions about other things. */
export const UNDECIDED = anyOf(
  /(?:\bnot|n't|\bcannot)(?: yet)?(?: been)?(?: yet)? (?:decided?|settled|agreed?|chosen|picked)(?: (?:on|between|whether|which|if|how|where|what|yet|an?|the|one)\b|[.,;:)]| [-–—]|$)|\b(?:nothing|nobody) (?:is |has )?(?:been )?(?:decided|chosen)\b|\bundecided(?:$|[.,;:)]| [-–—(]| (?:on|between|whether|which|about|and|for|at|until)\b)/,
  /\bto be (?:decided|discussed)\b|\bdecision (?:is )?(?:still )?(?:pending|deferred|postponed|open)\b|\b(?:no|pending|awaiting an?|without an?) (?:final )?(?:decision|consensus|agreement)(?: (?:yet|on|was|has|reached|made|from|between)\b|[.,;:]|$)/,
  /\b(?:(?:is|'s|as|have) an|still|remains?) (?:an )?open (?:\w+ )?(?:question|decision|choice)\b|^(?:open(?: question| decision)?|unresolved|decision (?:needed|required)): \S|\b(?:still|remains?) (?:open|unresolved|deciding|debating|weighing|on the table|up in the air|under (?:discussion|debate))\b/,
  /\b(?:yet|still (?:needs?|have|has)) to (?:decide|choose|pick|settle|agree)\b|\bmade? up (?:my|our) minds?\b|\b(?:team|we|room|opinions?) (?:is|are|was|were) (?:still )?(?:split|divided)\b(?! (?:into|across|by))|n't reach (?:an? )?(?:agreement|consensus|decision)|\bnot reach (?:an? )?(?:agreement|consensus|decision)/,
  /\bno (?:option|approach|choice) (?:is|was|has been) (?:chosen|selected|picked|made)\b|\btbd\b.{0,40}\b(?:or|vs)\b|\b(?:or|vs)\b.{0,40}\btbd\b/,
  /미정(?![의리])|미결정|미확정|결정 ?(?:대기|보류)|(?:합의|결정|확정) 전(?:이[다며고]|입니다)|의견이 (?:갈|나뉘|엇갈)|(?:다음|추후|나중).{0,12}(?:결정(?:한다|하기로|함|$|\.| ?예정)|정하기로|재논의|다시 논의)/,
  /(?:정하지|정해지지|결정[하되]지|확정[하되]지|합의[하되]지|고르지|결론[이을]? ?[나내]지)는? (?:않았|않음|못)|못 ?(?:정[했함하]|골랐)|안 ?정[했함해]|결[정론][을이은]? (?:아직 )?(?:못|안 ?[났남됐됨])/,
);

/** A choice is said to be due. The context of a decision record says so too, and its decision answers that. */
export const DUE = anyOf(
  /\b(?:needs? to|have to|has to|must|should|trying to|agreed to|we will|we'll)(?: be)? (?:decided?|(?:choose|pick) (?:between|one|an?)|settle|agree on)\b|\bdecision (?:is )?(?:needed|required)\b|\bneeds? an? (?:\w+ )?decision\b/,
  /\b(?:torn between|on the fence|back and forth (?:on|between))\b|\b(?:i'm|am|we're|are|is|currently) leaning\b|^leaning\b|^(?:\[ \] )?(?:todo: )?decide\b|\bwe (?:need|have) to (?:figure out|work out|determine|choose|pick) (?:whether|which|if|how|where|what)\b/,
  /결정 ?(?:필요|요청)|(?:결정|논의|합의|선택|판단)[이가]? 필요|(?:결정|(?<![가-힣])정|선택|(?<![가-힣])택)해(?:야| ?주세요| ?주십)|골라(?:야| ?주세요)|고민 ?(?:중|이다|입니다|이에요|된다|됩니다|됨|이 ?[된됩돼]|하고 있)|고민\.?$/,
);

/** The writer is in doubt, which in a long text may be an aside. */
export const DOUBT = anyOf(
  /\b(?:not|n't) (?:\w+ )?(?:sure|certain|convinced)\b|n't (?:sure|certain)\b|\bunsure\b|(?:\bnot|n't)(?: yet)?(?: been)? (?:decided|finali[sz]ed)\b/,
  /\b(?:unclear|uncertain|not clear|not obvious|no idea|wondering|debating|(?:don't|do not) know(?: yet)?)(?: to (?:me|us))? (?:whether|which|if|how|what|between)\b/,
  /\blean(?:ing|s)? towards?\b|\bno (?:clear|obvious) (?:winner|answer)\b|\b(?:don't|do not) have a plan\b/,
  /\b(?:can't|cannot) (?:tell|say) (?:which|whether)\b|\bno strong (?:opinion|preference)\b|\b(?:thoughts|opinions|any preference)\?|\bwhat do (?:you|people|others)(?: all)? think\b/,
  /\b(?:the|main|big) question is(?::| (?:whether|if|how|which|where|what|do|should)\b)|\bif we (?:decided?|choose|go with)\b|\b(?:needs?|have|up) (?:to be |to |for )?discuss|\bwdyt\b/,
  /\b(?:we have|i see|i can (?:see|think of)|we've got) (?:\w+ ){1,3}(?:options|choices|alternatives|approaches|ways)\b|\b(?:our|the) options (?:are:|here)/,
  /의견[이을]? ?(?:필요|주세요|부탁|구합)|(?:(?<![가-힣])정|결정)하기$|어떻게 생각하/,
  /고민(?:인|을 해|해 ?[봐보]|이 필요)|(?:논의|상의|의논)(?:해야|해 ?[봐보]|하고 싶)|어[떤떠]신?가요|어떨까|어때요/,
  /모르겠|확신[이은]? (?:없|안|서지)|판단이 (?:안|서지)|지 말지|(?:나을|좋을|맞을)지/,
);

/** Doubt that outlives a decision written elsewhere in the document. */
export const LASTING = /\b(?:still|yet|remains?)\b|아직|여전히/i;

/** An earlier agreement is put in question now, as opposed to "revisit if…". */
export const REOPENING = anyOf(
  /\b(?:need to|should|have to|must|time to|let's) (?:revisit|reconsider|reopen|rethink|reassess|re-?evaluate)\b(?!.{0,80}\b(?:if|when|once|after|later|in the future)\b)/,
  /(?<!(?:면|경우|때|시|추후|향후|나중에) .{0,40})(?:재검토|재논의|다시 (?:검토|논의|생각))(?:[가이]? 필요|해야|해 ?봐야)/,
);

/** A question that asks for a choice. Tutorials ask these too, so it takes a note or an open section to count. */
export const CHOICE_QUESTION = anyOf(
  /\b(?:(?:should|shall) (?:we|i|it|the|this|they)|do we (?:want|need|go|use|keep)|which (?:one|is|of|way|\w+ (?:should|do we))|is it (?:better|worth)|how (?:to|do we))\b.{0,300}\?/,
  /^(?!(?:was|were|did|who|when|why)\b).{1,300}\b(?:or|vs\.?|versus) .{1,120}\?$/,
  /(?:[할갈쓸둘을될눌꿀길칠]까요?|하나|되나|나은가|좋은가|맞나|것인가)[?.]?$|(?:아니면|어느|어떤|중에?) .{0,80}\?$|[가-힣]냐.{1,40}냐/,
);

export const HEDGE = anyOf(
  /\b(?:maybe|perhaps|probably|possibly|might|i think|i guess|i suspect|unclear|uncertain|tbd|tentative(?:ly)?|hard to say|(?:both|either) (?:\w+ )?(?:would|could|seem|look|have (?:merit|pros|trade))\w*|may (?:be|not|need))\b/,
  /아마(?!존|추어)|수도 있|지도 모[르른릅]|확실(?:하지|치) 않|불확실|둘 다 (?:가능|괜찮|되|될)|것 같|[아어] 보인다|듯(?:하|싶|\.|$)|애매|잠정|검토 ?(?:중|필요|가 필요)/,
);

/** A change is being put forward. */
export const PROPOSAL = anyOf(
  /\b(?:we|i)(?:'re|'m| are| am)? (?:propose|considering|thinking (?:about|of)|evaluating|weighing|comparing)\b|^(?:proposal:|considering|thinking (?:about|of|we))/,
  /\bthis (?:\w+ )?(?:document|proposal|rfc|adr) (?:proposes|is proposing)\b/,
  /제안(?:한다|합니다|함)|(?:검토|고려|논의|비교|생각) ?(?:중|하고 있)|여부 검토/,
);

/** In a short note, a change that lies ahead. */
export const INTENT = anyOf(
  /\b(?:maybe|perhaps|probably|might|may|i think)\b.{0,40}\b(?:use|go with|switch|move|adopt|split|migrate|choose|pick|better|enough|fit|overkill|simpler|cheaper|should)\b|\b(?:both|either) (?:\w+ )?(?:could|seem|look|work|have)/,
  /둘 다|나을|낫[다겠]|괜찮|좋을|적합|쓸 수도|갈 수도|바꿀 수도/,
  /\b(?:we|i) (?:could|might|(?:want|need|plan|have) to)\b|\b(?:would|planning to|(?:this|the) (?:decision|choice)|this change)\b/,
  /려고|려 한|[야] (?:한다|함|합니다)|(?:바꾸|변경하|옮기|나누|분리하|교체하|전환하)면|이(?:번)? (?:결정|변경|선택)/,
);

/** The sentence advises a reader, or recalls an old doubt. Neither is a choice before the writer. */
export const NOT_OURS = anyOf(
  /\b(?:if|when|unless) you\b|\byou(?:'re| are| may| might| will|'ll| should| must| need| have to| probably)\b|\byour\b|\b(?:would|did) you\b|\bif (?:unsure|not sure|in doubt)\b/,
  /\b(?:users?|callers?|agents?|developers?|it|code|function|server|client|model|scheduler) (?:needs? to|has to|have to|must|should|cannot) (?:decide|choose|pick)\b/,
  /\b(?:was|were)(?:n't| not)? (?:\w+ )?(?:sure|unsure|torn|undecided|debating|considering|unclear|leaning)\b/,
  /[하보]세요|하십시오|당신|중이라면|모르겠[다으]면|않다면|여러분|알아보[자겠]|살펴보[자겠]|고민(?:했|하였|이었|하다가| 끝에)|해야 (?:했|할 때|하는 경우)/,
);

/** Doubt about a fact or a date, which a look or a calendar ends. No design hangs on it. */
export const NO_DESIGN = anyOf(
  /\b(?:sure|unsure|know|idea|unclear) (?:why|what (?:caused|happened))\b|\b(?:flaky|root cause|caused by|(?:if|whether) it(?:'s| is| was) (?:the|a bug))\b|원인|왜 .{0,30}모르/,
  /\b(?:today|tomorrow|\w{3,6}day|\d ?[ap]m),? or\b|\bor (?:on )?(?:tomorrow|next week|(?:mon|tues|wednes|thurs|fri)day)\b|(?:요일|오늘|내일|오전).{0,12}(?:[할갈][까지]|아니면|또는)/,
);

/** A question about a name, a look, a date or an owner. A longer document leaves many, and none is worth a review. */
export const MINOR = anyOf(
  /\b(?:nam(?:e|ed|ing)|called|wording|label|colou?rs?|icons?|fonts?|tooltip|button|logo|emoji|typo|venue|(?:launch|release|meeting) date)\b|^who\b/,
  /이름|명칭|네이밍|문구|색상|아이콘|폰트|버튼|로고|담당자?[는은:]? ?미정|(?:일정|날짜|장소|시간)[은는:]? ?(?:아직 )?미정/,
);

/** Two or more ways are named outright. */
export const ALTERNATIVES = anyOf(
  /\s(?:vs\.?|versus)\s|\b(?:two|three|four|several|[2-9]|a few|a couple of) (?:\w+ )?(?:options|alternatives|approaches|candidates|choices|ways)\b/,
  /\b(?:choos\w+|choice|decid\w+|decision|torn|pick|trade-?off) (?:is )?between\b|\b(?:could|can|should|we) either\b|\bon the other hand\b|\b(?:we|i) could (?:also|instead)\b|\b(?:two|three|[23]) (?:possible |basic |main )?(?:solutions|possibilities|paths|directions|strategies)\b|\bmaybe\b.{1,60}\bmaybe\b/,
  /^(?:alternatively|or,? (?:we|i|you|maybe|just|should|do))\b|\b(?:an|another|the other|one|second) (?:option|alternative|approach|possibility|way|solution) (?:[\w ]{1,20} )?(?:is|would|could)\b|^(?:options|candidates|alternatives): \S/,
  /\b(?:which|either|neither) (?:of the (?:two|three)|way to go|option|approach)\b|\bboth (?:options|approaches|designs|(?:are|remain) (?:viable|possible))\b/,
  /(?:두|세|네|[2-9]) ?(?:가지|개의?) ?(?:방[안법식향]|선택지|대안|옵션|안|후보)|(?:선택지|대안|후보|방[안법])[는은가이]? ?(?:두|세|네|둘|셋|[2-9] ?[가개])|[둘셋] 중|가지 중|어느 쪽|중 (?:어느|어떤|무엇|뭘|뭐|어디)|둘 다 가능|^아니면|다른 (?:방법|대안)[은으]|^(?:후보|선택지)(?:는|:) /,
  /\S도 (?:괜찮|좋|가능|되).{1,40}도 (?:괜찮|좋|가능|[되된])|[a-z]안.{1,60}[a-z]안|것인[지가].{1,80}것인[지가]|건지.{1,80}건지|[가-힣]냐.{1,40}냐|[할갈쓸둘을될눌꿀길칠들볼낼뺄릴울줄룰][지까][,?]? .{0,80}[할갈쓸둘을될눌꿀길칠들말볼낼뺄릴울줄룰][지까]/,
);

/** Weighs an option. Tells a list of rival designs from a list of a program's options. */
export const TRADE_OFF =
  /\b(?:pros|cons|trade-?offs?|(?:dis)?advantages?|downsides?|drawbacks?)\b|^(?:good|bad), because|장점|단점|트레이드오프/i;

/** Asks for a choice, in a sentence that is already known to be open. */
export const ASKING =
  /^(?:\[ \] )?(?:choose|pick|select)\b|\b(?:whether|either|should|which)\b|[할갈쓸둘을될눌꿀길칠들볼낼뺄릴울줄룰는인건][지까](?:$|[ .,는를(])|여부| 중 |(?:선택|결정|선정)(?:$|[.:]| ?\()/i;

/** Sets one way against another. Common in any prose, so it counts only right beside a doubt. */
export const CONTRAST = anyOf(
  /\b(?:instead of|rather than|(?:better|simpler|easier|cheaper|faster) than|either)\b|\b(?:switch|mov|migrat)\w{0,3} from .{1,40} to\b|\b(?:maybe|perhaps|could|might|should)\b.{1,120}\bor\b(?! (?:not|so|more|less|two)\b)/,
  /보다 .{1,100}(?:좋|[낫나]|편|유리)|대신|[는할] (?:방법|방식|것)[과와] .{1,80}(?:방법|방식|것)|(?:방법|방식)도 있|거나 .{1,60}(?:방법|방식|할 수)/,
);

/** Joins alternatives only in a sentence that doubts, hedges or proposes. */
export const EITHER =
  /\bor\b(?! (?:not|so|more|less|two|later)\b)|\bbetween .{1,80} and\b|\(a\).{1,200}\(b\)|(?:미정|tbd) ?\([^()]{1,40}\/|아니면|또는|혹은|(?:[와과랑,]|이랑) .{1,50} (?:중|사이)(?:에서|에)? /i;

const PARTS =
  '(?:files|modules|services|microservices|packages|components|repos|repositories|apps|clients|systems|consumers)';
const MANY = String.raw`(?:[3-9]|[1-9]\d{1,4}|three|four|five|six|seven|eight|nine|ten|twelve|dozens of|many|several|multiple|most|all)`;
const REACHES = String.raw`\b(?:affect|impact|touch|span|chang|break|across|updat|migrat|rewrit|involv|depend|used by|shared by|hit)`;

/** Three or more files, modules or services are affected. */
export const IMPACT = anyOf(
  new RegExp(String.raw`${REACHES}.{0,40}\b${MANY} (?:[\w-]+ ){0,2}${PARTS}\b`),
  new RegExp(String.raw`\b${MANY} (?:[\w-]+ ){0,2}${PARTS}\b.{0,40}${REACHES}`),
  /\b(?:affect|impact|touch|span|across)\w{0,3}:? [^,.]{1,40}, [^,.]{1,30}(?:,| and) \w/,
  /\b(?:affect|impact|touch|chang|break|across)\w{0,3} (?:every|the (?:whole|entire)) (?:service|module|package|client|codebase|system|stack)|\b(?:system|codebase|repo)-wide\b/,
  /(?:(?:[3-9]|\d\d|세|네|다섯|여섯) ?개(?: 이상)?의?|모든|여러|전체) ?(?:파일|모듈|서비스|패키지|컴포넌트|시스템|클라이언트).{0,30}(?:영향|수정|변경|바[꿔뀌뀐]|고쳐|걸[쳐치친]|의존)/,
  /(?:파일|모듈|서비스|패키지) ?(?:(?:[3-9]|\d\d|세|네|다섯) ?[개곳]|전[체반부]).{0,30}(?:영향|수정|변경|바[꿔뀌뀐]|고쳐|걸[쳐치친])|[,·][^,·]{1,25}[,·].{1,40}영향|영향 ?범위[가는]? (?:넓|크|큼)/,
);

/** It is said outright that going back is dear. */
export const IRREVERSIBLE = anyOf(
  /\b(?:hard|difficult|expensive|costly|painful|impossible)(?:er)? to (?:change|reverse|undo|revert|migrate|switch|roll back|back out|replace|move)/,
  /\b(?:irreversible|one-way door|lock-?in|locks? us in|ties? us to|locked in(?:to)?|stuck with|no (?:going|way) back|(?:switching|migration) costs?)\b/,
  /\b(?:can't|cannot|can not) (?:easily )?(?:be )?(?:undo|undone|reverse|roll(?:ed)? back|go back|changed? (?:\w+ )?(?:later|after|once))/,
  /\b(?:chang|switch|migrat|revers)\w{1,3} .{0,30}\b(?:later|afterwards)\b.{0,30}\b(?:hard|expensive|costly|painful|rewrit)/,
  /(?:되돌리|바꾸|변경하|옮기|돌이키|교체하|롤백하)기[가는도]? ?(?:\S{1,4} )?(?:어[렵려]|힘[들듦든])|(?:되돌릴|돌이킬) 수 없|비가역|락인|벤더 ?종속|못 ?바[꾸꾼꿈꿔]/,
  /(?:변경|전환|교체|이전|마이그레이션|되돌리[기는]|롤백) ?비용|(?:롤백|변경|교체)[이은]? (?:어[렵려]|불가)/,
);

/** What is dear to change by its nature: stored data, contracts with others, authentication. */
export const FOUNDATION = anyOf(
  /\b(?:(?:db|database|table|event|the) schemas?|schema (?:change|migration|design)s?|data (?:model|migration)|(?:primary|partition|shard) key|sharding|multi-tenan\w+)\b/,
  /\b(?:api contracts?|public api|wire (?:format|protocol)|(?:storage|on-disk) format|breaking changes?|backwards?[- ]incompatible)\b/,
  /\bauth(?:entication|orization)? (?:scheme|system|model|method|strategy|architecture|provider)\b/,
  /\bwhich (?:database|db)\b|\b(?:database|db) (?:choice|selection)\b|(?:db|데이터베이스) ?(?:선택|선정)/,
  /스키마|데이터 ?(?:모델|마이그레이션|이관)|api ?(?:계약|규약)|공개 ?api|인증 ?(?:체계|방식|구조)|샤딩|파티션 ?키|하위 ?호환.{0,8}깨/,
);

export const CHEAP = anyOf(
  /(?:\bnot|n't|\bno|\bwithout|\bavoids?) (?:\w+ ){0,2}(?:hard to|difficult to|lock-?in|breaking|schema|irreversible|affect|impact|touch)|\b(?:easy|cheap|trivial) to (?:change|reverse|undo|revert|switch)/,
  /(?:바꾸|되돌리|변경하)기[가는도]? (?:쉽|쉬|어렵지)|(?:영향|변경)[은이]? 없|비용[은이]? (?:낮|적|작)/,
);

/** Two or more teams or projects have a part. */
export const BOUNDARY = anyOf(
  /\bcross-(?:team|project|org|functional)\b|\b(?:across|between|both|two|three|four|several|multiple|other) (?:\w+ )?(?:teams|squads|departments|organi[sz]ations)\b/,
  /\b\w+ and (?:the )?[\w-]+ (?:teams|squads)\b|\bteam\b.{0,60}\b(?:and|with|but|while) (?:the )?[\w-]+ team\b|\b(?:across|spans?) (?:both|two|three|several|multiple) (?:projects|products|domains)\b/,
  /\b(?:coordinat\w+|align\w*|sign-off|buy-in|agreement) (?:with|from) (?:the )?(?:[\w-]+ ){1,2}teams?\b/,
  /[가-힣a-z] ?팀[과,·은이].{0,40}[가-힣a-z] ?팀|[와과] \S{1,12} ?팀 (?:모두|둘 다|양쪽)|(?:여러|두|세|다른|타|양|[2-9] ?개) ?(?:팀|부서|조직)|(?:팀|부서|조직|프로젝트) ?간[의 에]|팀[과와]의? ?(?:협의|조율|합의)/,
);

export const CONSTRAINT = anyOf(
  /\b(?:must(?! (?:be )?(?:decide|choose|pick))|deadline|budget|at most|no more than|limited to|can't afford|has to (?:be|run|work|support)|constraints?:)/,
  /제약|마감|예산|반드시|필수|이내|넘으면 안|(?:지원|유지|준수|동작)해야/,
);
