/** The browser decides on colours and language until the reader does. */

const prefersDark = matchMedia('(prefers-color-scheme: dark)');

export const language = (localStorage.getItem('language') ?? navigator.language).startsWith('ko') ? 'ko' : 'en';

function applyTheme(): void {
  document.documentElement.dataset.theme = localStorage.getItem('theme') ?? (prefersDark.matches ? 'dark' : 'light');
}

export function applyPreferences(): void {
  document.documentElement.lang = language;
  prefersDark.addEventListener('change', applyTheme);
  applyTheme();
}

export function switchTheme(): void {
  const wantsDark = document.documentElement.dataset.theme !== 'dark';
  if (wantsDark === prefersDark.matches) localStorage.removeItem('theme');
  else localStorage.setItem('theme', wantsDark ? 'dark' : 'light');
  applyTheme();
}

export function switchLanguage(): void {
  localStorage.setItem('language', language === 'ko' ? 'en' : 'ko');
  location.reload();
}
