// A new provider is one file in this folder and one line here. All are loaded at start, so they import lazily.
export { command } from './command.js';
export { openaiCompatible } from './openai-compatible.js';
