/** In order: a distilled model names its teacher first. */
const FAMILIES: readonly (readonly [string, RegExp])[] = [
  ['anthropic', /claude/],
  ['google', /gemini|gemma/],
  ['deepseek', /deepseek/],
  ['alibaba', /qwen|qwq/],
  ['mistral', /[mx]i[sx]tral|codestral|devstral|magistral|ministral/],
  ['meta', /(?<![a-z])(?:code)?llama/],
  ['microsoft', /(?<![a-z])phi(?![a-z])/],
  ['xai', /grok/],
  ['openai', /gpt-|^o\d/],
];

/** Whose model a name stands for, so that one model behind two providers is not taken for two opinions. */
export function familyOf(model: string): string | undefined {
  const name = model.toLowerCase().replace(/^.*[\\/]/, '');
  return FAMILIES.find(([, pattern]) => pattern.test(name))?.[0];
}
