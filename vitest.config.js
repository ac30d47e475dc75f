import { statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { sortBy } from "es-toolkit";
import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";
import { GROUPS, needsVm } from "./test/support/groups.js";
import { NOT_FOR_THIS_PLATFORM } from "./test/support/platform.js";

const minutes = (count) => count * 60_000;

// These share nothing, so every core takes a file.
const sideBySide = (name, timeout) => ({
  test: {
    name,
    include: [`test/${name}/**/*.test.js`],
    exclude: NOT_FOR_THIS_PLATFORM,
    maxWorkers: availableParallelism(),
    testTimeout: timeout,
    hookTimeout: timeout,
  },
});

// Suites that boot guests run one file at a time: two clusters at once starve a small machine.
const onGuests = (name, include, timeout = minutes(10)) => ({
  test: {
    name,
    include,
    globalSetup: name === "e2e" ? [] : "test/support/shared-lab.js",
    fileParallelism: false,
    testTimeout: timeout,
    hookTimeout: timeout,
  },
});

// The file that was edited last is the likeliest to fail.
class LastEditedFirst extends BaseSequencer {
  async sort(files) {
    return sortBy(files, [({ moduleId }) => -statSync(moduleId).mtimeMs]);
  }
}

export default defineConfig({
  test: {
    sequence: { sequencer: LastEditedFirst },
    projects: [
      sideBySide("unit", minutes(1)),
      sideBySide("simulated", minutes(10)),
      onGuests("e2e", ["test/e2e/*.test.js", "test/contract/host.test.js"]),
      // Emulation is ten to twenty times slower than the machine.
      ...Object.entries(GROUPS).map(([name, files]) => onGuests(name, files, minutes(needsVm(name) ? 60 : 10))),
    ],
  },
});
