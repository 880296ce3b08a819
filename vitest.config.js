import { availableParallelism } from "node:os";
import { join, sep } from "node:path";
import { defineConfig } from "vitest/config";
import { SHORT_RUN_FLAGS } from "./src/cli/v8-flags.ts";
import { QUICK_TESTS } from "./test/support/quick.js";

const [source, built] = ["src", "dist"].map((name) => join(import.meta.dirname, name) + sep);

/** Node then loads the build itself. Vitest's own loader makes every call between two modules slower. */
const fromBuild = {
  name: "source-from-build",
  enforce: "pre",
  resolveId(id, importer = "") {
    const file = join(importer, "..", id);
    return id.startsWith(".") && file.startsWith(source) ? file.replace(source, built).replace(/\.ts$/, ".js") : null;
  },
};

// The npm scripts build first, and so name a mode. Vitest alone runs the source.
export default defineConfig(({ mode }) => ({
  plugins: mode === "test" ? [] : [fromBuild],
  test: {
    include: mode === "quick" ? QUICK_TESTS : ["test/**/*.test.js"],
    env: mode === "quick" ? { CHATGATE_NO_REFERENCES: "1" } : {},
    globalSetup: "test/support/global-setup.js",
    server: { deps: { external: [built] } },
    // The default spares a core, which on two leaves one worker.
    maxWorkers: availableParallelism(),
    execArgv: SHORT_RUN_FLAGS,
    // Only a guard against a hang: no test measures time.
    testTimeout: 900_000,
    hookTimeout: 900_000,
  },
}));
