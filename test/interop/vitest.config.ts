import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/interop/*.test.ts'],
    // Vitest would leave one of two cores idle, and most of the time here goes on waiting for a server.
    maxWorkers: 2,
    testTimeout: 120_000,
    // A first build downloads the framework.
    hookTimeout: 600_000,
  },
});
