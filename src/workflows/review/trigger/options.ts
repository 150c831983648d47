import { ALTERNATIVES } from './cues.js';
import { type Document, NOTE_SIZE, type Part, type Passage, type Sentence } from './document.js';

/** "Option A", "Alternative 2: …", "방안 1", "B안". */
const LABEL =
  /^(?:\d[\d.]{0,6} )?(?:(?:option|alternative|approach|proposal|solution|candidate|옵션|대안|방안|후보|선택지|안) ?#?(?:[a-f]|\d)(?![a-z\d가-힣])|[a-f1-9]안(?=$|[\s:.)(]))[\s:.)–—-]*/i;
const COMMENTARY =
  /^(?:pros|cons|good|bad|neutral|summary|comparison|recommend|advantages|disadvantages|장점|단점|비교|요약|추천)/i;

const WHICH = /\bwhich\b|어느|어떤|뭘|뭐로/i;

export interface Option extends Passage {
  readonly part: Part;
}

/** The options that the document's structure sets out: labelled ones, else what stands under a heading of options. */
export function listedOptions({ sentences, parts, size }: Document): Option[] {
  const labelled = new Map<string, Option>();
  for (const { line, text, part, isHeading } of sentences) {
    const label = LABEL.exec(text)?.[0];
    if (!label || !(isHeading || label === text || /[:.)(–—-]/.test(text.slice(0, label.length + 1)))) continue;
    const key = `${(isHeading ? part.parent : part)?.heading.line} ${label.replace(/[^\p{L}\d]/gu, '').toLowerCase()}`;
    if (!labelled.has(key)) labelled.set(key, { line, text: text.slice(label.length) || text, part });
  }
  if (labelled.size >= 2) return [...labelled.values()];
  const headed = parts.filter(({ parent, role }) => parent?.role === 'options' && !parent.isTitle && !role);
  const listed = parts.filter(({ role }) => role === 'options');
  const candidates = [
    headed.map((part) => ({ ...part.heading, part })),
    listed.flatMap((part) => part.entries.map((entry) => ({ ...entry, part }))),
  ].map((options) => options.filter(({ text }) => text && !COMMENTARY.test(text)));
  return candidates.find((options) => options.length >= 2) ?? (size <= NOTE_SIZE ? offeredInNote(sentences) : []);
}

/** In a note: the list that answers "Which database?" or "Two ways:", or a run such as "Postgres? Mongo?". */
function offeredInNote(sentences: readonly Sentence[]): Option[] {
  const lead = sentences.find(
    ({ text, isHeading }) =>
      (/[?:]$/.test(text) && WHICH.test(text)) || (!isHeading && !/\bvs\b/i.test(text) && ALTERNATIVES.test(text)),
  );
  const items = lead?.part.entries.filter(({ line, text }) => line > lead.line && !text.endsWith('?')) ?? [];
  if (lead && items.length >= 2) return items.map((item) => ({ ...item, part: lead.part }));
  const names = sentences.flatMap(({ line, text, part }) => {
    const name = /^(?:\S+[:는은] )?([A-Z][\w.+#-]*)\?$/.exec(text)?.[1];
    return name && !/^(?:why|how|what|when|who|thoughts|ideas|really|ok|maybe)$/i.test(name)
      ? { line, text: name, part }
      : [];
  });
  return names.length >= 2 ? names : [];
}

/** Words that end an option's name in English prose. */
const EDGE =
  /[:;?!()—]|\.(?: |$)|\b(?:should|shall|we|i|it|could|can|use|using|go with|whether|either|between|if|to|for|in|on|as|with|but|because|since|is|are|would|maybe|probably|choose|pick|about|of|do)\b/i;

/** The options that one sentence names: "Postgres, MySQL or DynamoDB for billing?", "Kafka와 SQS 중". */
export function namedOptions(sentence: string): string[] {
  const korean =
    /(\S+?)(?:[와과]|이?랑|,) (\S+(?: \S+)?) (?:중|사이)/.exec(sentence) ??
    /(\S+?)(?:[을를]|으?로)? \S{0,6}[할갈쓸둘을될눌꿀길칠들][지까][,?]? (?:아니면 )?(\S+(?: \S+)??)(?:[을를]|으?로) \S{1,6}[지까]/.exec(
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
