import { install } from './install.js';

export default function setup(): void {
  install('agents', {
    dependencies: {
      '@anthropic-ai/claude-code': '2.1.358',
      '@openai/codex': '0.177.4',
      '@google/gemini-cli': '0.72.0',
    },
    // It puts claude's native binary in place.
    allowScripts: { '@anthropic-ai/claude-code': true },
  });
}
