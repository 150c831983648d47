import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: ['test/{agents,live,browser,package}/**'],
    globalSetup: 'test/support/build.ts',
    // The tests mostly wait for other processes, so the default of one worker on two cores would leave one idle.
    maxWorkers: Math.max(2, availableParallelism() - 1),
    testTimeout: 90_000,
    hookTimeout: 90_000,
  },
});
