import { defineConfig } from "vitest/config";

const minutes = (count) => count * 60_000;

// Suites that boot guests run one file at a time: two clusters at once starve a small machine.
const onGuests = (name, folders) => ({
  test: {
    name,
    include: folders.map((folder) => `test/${folder}/**/*.test.js`),
    fileParallelism: false,
    testTimeout: minutes(10),
    hookTimeout: minutes(10),
  },
});

export default defineConfig({
  test: {
    projects: [
      { test: { name: "unit", include: ["test/unit/**/*.test.js"], testTimeout: minutes(1) } },
      onGuests("e2e", ["contract", "e2e"]),
      onGuests("matrix", ["matrix"]),
    ],
  },
});
