import { language } from './preferences.js';
import { en } from './words/en.js';
import { ko } from './words/ko.js';

/** The page's own words and figures, in the reader's language. */
export const words = language === 'ko' ? ko : en;

const moments = new Intl.DateTimeFormat(navigator.language.startsWith(language) ? navigator.language : language, {
  year: 'numeric',
  month: 'short',
  day: 'numeric',
  hour: '2-digit',
  minute: '2-digit',
  timeZoneName: 'short',
});

export function moment(time: string | number | null): string {
  const date = new Date(time ?? Number.NaN);
  return Number.isNaN(date.getTime()) ? '–' : moments.format(date);
}

export function duration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  return seconds < 60 ? `${(ms / 1000).toFixed(1)} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

export function dollars(usd: number): string {
  return `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2)}`;
}

/** The facts that are known, on one line. */
export function facts(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(' · ');
}
