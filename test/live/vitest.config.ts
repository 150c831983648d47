import { resolve } from 'node:path';
import { defineConfig } from 'vitest/config';

// Where the set-up puts node-llama-cpp. Node reads this when a worker starts.
process.env.NODE_PATH = resolve(import.meta.dirname, '../../.cache/live/node_modules');

export default defineConfig({
  test: {
    include: ['test/live/*.test.ts'],
    globalSetup: ['test/support/build.ts', 'test/live/setup.ts'],
    fileParallelism: false,
    testTimeout: 1_800_000,
    hookTimeout: 180_000,
  },
});
