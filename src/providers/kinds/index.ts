// A new provider is one file in this folder and one line here. All are loaded at start, so they import lazily.

export { anthropic } from './anthropic.js';
export { browser } from './browser.js';
export { claude } from './claude.js';
export { codex } from './codex.js';
export { command } from './command.js';
export { gemini } from './gemini.js';
export { google } from './google.js';
export { local } from './local.js';
export { manual } from './manual.js';
export { openai } from './openai.js';
export { openaiCompatible } from './openai-compatible.js';
