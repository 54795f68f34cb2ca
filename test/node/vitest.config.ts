import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    root: fileURLToPath(new URL("../..", import.meta.url)),
    include: ["test/node/*.test.ts"],
    reporters: ["verbose"],
    // Under software emulation everything is slow, and ten times slower on a busy machine.
    testTimeout: 900_000,
    hookTimeout: 1_800_000,
  },
});
