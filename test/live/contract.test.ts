import { describe, expect, inject, test } from 'vitest';
import { bench, failureOf, turn } from '../providers/bench.js';
import { speakerContract } from '../providers/contract.js';
import { llamaServer } from './server.js';

/** A small model samples, and is not always right. */
const ANY_WORD = /\w/;

describe('llama-server', () => {
  const config = llamaServer();
  speakerContract(() => ({ config: config() }), ANY_WORD);
});

describe('local', () => {
  const config = { kind: 'local', model: inject('model') };
  speakerContract(() => ({ config }), ANY_WORD);

  test('a prompt past the context is refused, not silently cut', async () => {
    const { speaker } = bench({ providers: { small: { ...config, contextTokens: 1024 } } }).open();
    expect(failureOf(await speaker.ask(turn('word '.repeat(2000)))).code).toBe('prompt_too_long');
  });

  test('a file that is no model fails with that cause', async () => {
    const { speaker } = bench({ providers: { small: { kind: 'local', model: import.meta.filename } } }).open();
    expect(failureOf(await speaker.ask(turn())).message).toContain('could not be loaded');
  });
});
