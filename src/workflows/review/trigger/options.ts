import { ALTERNATIVES, anyOf, TRADE_OFF } from './cues.js';
import { type Document, NOTE_SIZE, type Part, type Passage, type Sentence } from './document.js';

/** "Option A", "Alternative 2: …", "방안 1", "B안". */
const LABEL =
  /^(?:\d[\d.]{0,6} )?(?:(?:option|alternative|approach|proposal|solution|candidate|옵션|대안|방안|후보|선택지|안) ?[#(]?(?:[a-f]|\d)(?![a-z\d가-힣])|[a-f1-9]안(?=$|[\s:.)(]))[\s:.)–—-]*/i;
/** "방법 1" numbers a lesson's techniques as often as rival designs. */
const METHOD = /^(?:method|방법|방식) ?[a-f\d](?![a-z\d가-힣])[\s:.)–—-]*/i;
const LETTER = /^(?:\(?[A-Fa-f]\)|[A-F][.:]|[A-F] [–—-]) /;
const COMMENTARY =
  /^(?:pros|cons|good|bad|neutral|summary|comparison|recommend|advantages|disadvantages|장점|단점|비교|요약|추천)/i;
/** A program's option, as opposed to a design's. */
const SETTING = /^(?:-|[a-z]+[A-Z_]\w*(?:$|[: ])|\w+ [{<])/;
/** Under such a heading, "Option 1" and "Option 2" are two ways for a reader to do one thing. */
const HOW_TO =
  /^\P{L}*(?:install(?:ation|ing)?|set ?up|getting started|quick ?start|usage|running|how to (?:run|use|install|deploy)|workarounds?)\b|(?:설치|(?:실행|사용) ?방?법)$/iu;
/** Introduces a list to choose from. */
const LEAD = anyOf(
  /^(?:please )?(?:choose|pick|select)\b|\b(?:one of|either|between|options|choices|candidates|alternatives)(?: \w+){0,3}:?$|(?:\bwhich\b|어느|어떤|뭘|뭐로|무엇).{0,200}[?:]$/,
  /\b(?:decided?|sure) which\b|(?:어느|어떤|뭘|무엇).{0,40}지 (?:고민|결정|정해야)/,
  /(?:선택지|후보|대안|옵션)[는은]?:?$|중 (?:하나|택)|택 ?[1일]/,
);
const ONE_DECISION = /^\P{L}*(?:decision (?:needed|required|to (?:be )?ma[kd]e)|결정 ?(?:필요|요청): \S)/iu;
/** An item that asks or assigns something is no option. */
const REQUEST = /\?$|^(?:\[.\]|confirm|approve|decide|whether|who|what|when|how|which)|(?:[지까]|여부)\.?$/i;
const OPTION_COLUMN = /^(?:option|approach|candidate|선택지|[방대]?안|후보|옵션)$/i;
const COMPARISON = /\b(?:comparison|compared|evaluation)\b|비교/i;

export interface Option extends Passage {
  readonly part: Part;
}

export interface Offer {
  readonly options: Option[];
  /** The document calls them options. Things that it only compares may be a lesson's subject. */
  readonly isNamed: boolean;
}

function labelled(sentences: readonly Sentence[], pattern: RegExp): Option[] {
  const found = new Map<string, Option>();
  for (const { line, text, part, isHeading } of sentences) {
    const label = pattern.exec(text)?.[0];
    if (!label || !(isHeading || label === text || /[:.)(–—-]/.test(text.slice(0, label.length + 1)))) continue;
    const holder = isHeading ? part.parent : part;
    if (holder && HOW_TO.test(holder.heading.text)) continue;
    const key = `${holder?.heading.line} ${label.replace(/[^\p{L}\d]/gu, '').toLowerCase()}`;
    if (!found.has(key)) found.set(key, { line, text: text.slice(label.length) || text, part });
  }
  return [...found.values()];
}

function entriesOf(part: Part): Option[] {
  return part.entries.map((entry) => ({ ...entry, part }));
}

/** The list that answers "Which database?", "Choose one:" or "Decision required", where a choice is known to be open. */
function offered({ sentences, parts }: Document, isOpen: (part: Part) => boolean): Option[] {
  const seen = new Set<Part>();
  const entryLines = new Set(parts.flatMap(({ entries }) => entries.map(({ line }) => line)));
  for (const { line, text, part, isHeading } of sentences) {
    if (seen.has(part) || part.entries.length < 2 || !isOpen(part)) continue;
    const leads = isHeading
      ? ONE_DECISION.test(text) || (text.endsWith('?') && LEAD.test(text))
      : LEAD.test(text) || (!/\bvs\b/i.test(text) && ALTERNATIVES.test(text));
    if (!leads || entryLines.has(line)) continue;
    seen.add(part);
    const items = entriesOf(part).filter((item) => item.line > line && !REQUEST.test(item.text));
    if (items.length >= 2) return items;
  }
  return [];
}

/** A run such as "Postgres? Mongo?". */
function queried(sentences: readonly Sentence[]): Option[] {
  return sentences.flatMap(({ line, text, part }) => {
    const name = /^(?:\S+[:는은] )?([A-Z][\w.+#-]*)\?$/.exec(text)?.[1];
    return name && !/^(?:why|how|what|when|who|thoughts|ideas|really|ok|maybe)$/i.test(name)
      ? { line, text: name, part }
      : [];
  });
}

/** The sections that each have their own pros and cons. */
function weighed(sentences: readonly Sentence[]): Option[] {
  const holders = sentences.flatMap(({ text, part }) => {
    if (!COMMENTARY.test(text) || !TRADE_OFF.test(text.slice(0, 16))) return [];
    return (COMMENTARY.test(part.heading.text) ? part.parent : part) ?? [];
  });
  return [...new Set(holders)].flatMap((part) => (part.level > 0 && !part.isTitle ? { ...part.heading, part } : []));
}

/** The options that the document's structure sets out, by the plainest sign that it gives of two or more. */
export function listedOptions(document: Document, doubted: ReadonlySet<Part>): Offer {
  const { sentences, parts, size, title } = document;
  const isNote = size <= NOTE_SIZE;
  const isDoubted = (part: Part): boolean => part.scope === 'open' || doubted.has(part);
  const isOpen = (part: Part): boolean => isNote || isDoubted(part);
  const rivals = (options: Option[]): Option[] =>
    options.filter(({ text }) => text && !COMMENTARY.test(text) && !SETTING.test(text));
  const named = [
    () => labelled(sentences, LABEL),
    () =>
      rivals(
        parts
          .filter(({ parent, role }) => parent?.role === 'options' && !parent.isTitle && !role)
          .map((part) => ({ ...part.heading, part })),
      ),
    () => rivals(parts.filter(({ role }) => role === 'options').flatMap(entriesOf)),
    () => rivals(parts.filter((part) => isDoubted(part) && OPTION_COLUMN.test(part.column ?? '')).flatMap(entriesOf)),
    () => offered(document, isOpen),
    () => sentences.filter(({ text, part }) => isDoubted(part) && LETTER.test(text) && !REQUEST.test(text)),
    () => (isNote ? queried(sentences) : []),
  ];
  const compared = [
    () => labelled(sentences, METHOD),
    () => weighed(sentences),
    () =>
      parts[1] && title && / vs\.? /i.test(title.text)
        ? namedOptions(title.text).map((text) => ({ line: title.line, text, part: parts[1] as Part }))
        : [],
    () =>
      parts
        .filter(({ heading }) => COMPARISON.test(heading.text))
        .flatMap((part) => (part.compared ?? []).map((name) => ({ ...name, part }))),
  ];
  for (const find of [...named, ...compared]) {
    const options = find();
    if (options.length >= 2) return { options, isNamed: named.includes(find) };
  }
  return { options: [], isNamed: false };
}

/** Words that end an option's name in English prose. */
const EDGE =
  /[:;?!()—]|\.(?: |$)|\b(?:should|shall|we|i|it|could|can|use|using|go with|whether|either|between|if|to|for|in|on|as|with|but|because|since|is|are|would|maybe|probably|choose|pick|about|of|do)\b/i;

/** The options that one sentence names: "Postgres, MySQL or DynamoDB for billing?", "Kafka와 SQS 중". */
export function namedOptions(sentence: string): string[] {
  const korean =
    /(\S+?)(?:[와과]|이?랑|,) (\S+(?: \S+)?) (?:중|사이)/.exec(sentence) ??
    /(\S+?)(?:[을를]|으?로)? \S{0,6}[할갈쓸둘을될눌꿀길칠들볼낼뺄릴울줄룰][지까][,?]? (?:아니면 )?(\S+(?: \S+)??)(?:[을를]|으?로) \S{1,6}[지까]/.exec(
      sentence,
    ) ??
    /(\S+?)이?냐,? (\S+?)이?냐/.exec(sentence);
  if (korean) return korean.slice(1);
  const joint = /\bbetween\b/i.test(sentence) ? / (?:and|or|vs\.?) /i : /,? (?:or|vs\.?|versus|아니면|또는|혹은) /i;
  const sides = sentence.split(joint);
  if (sides.length < 2) return [];
  const pieces = (side: string): string[] =>
    side
      .split(EDGE)
      .map((piece) => piece.trim())
      .filter(Boolean);
  const isKorean = /[가-힣]/.test(sentence);
  const names = sides.flatMap((side, index) => {
    const name = (index === 0 ? pieces(side).at(-1) : pieces(side)[0]) ?? '';
    if (isKorean)
      return (
        name
          .split(' ')
          .at(index === 0 ? -1 : 0)
          ?.replace(/(?<=[a-z\d])[가-힣,]+$/i, '') ?? ''
      );
    return index === 0 ? name.split(', ') : (name.split(', ')[0] ?? '');
  });
  const options = names.map((name) => name.replace(/^(?:an?|the) /i, '')).filter(Boolean);
  return options.length >= 2 ? options : [];
}
