export type Language = 'en' | 'ko';

/** Korean when at least a fifth of the words hold Hangul: Korean technical prose is full of English terms. */
export function languageOf(text: string, configured: Language | 'auto' = 'auto'): Language {
  if (configured !== 'auto') return configured;
  const words = text.slice(0, 4000).match(/\p{L}+/gu) ?? [];
  const korean = words.filter((word) => /\p{Script=Hangul}/u.test(word)).length;
  return korean > 0 && korean * 5 >= words.length ? 'ko' : 'en';
}
