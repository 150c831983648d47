import type { Spend, Usage } from './speaker.js';

/** What is known of a cost, in words. */
export function costOf({ usd, inputTokens, outputTokens }: Usage): string[] {
  const tokens = inputTokens + outputTokens;
  return [...(tokens > 0 ? [`${tokens} tokens`] : []), ...(usd === null ? [] : [`$${usd.toFixed(4)}`])];
}

export function describeSpend(spend: Spend): string {
  return [`${spend.calls} ${spend.calls === 1 ? 'call' : 'calls'}`, ...costOf(spend)].join(', ');
}
