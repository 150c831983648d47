import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/agents/*.test.ts'],
    globalSetup: ['test/support/build.ts', 'test/agents/setup.ts'],
    fileParallelism: false,
    testTimeout: 180_000,
    hookTimeout: 90_000,
  },
});
