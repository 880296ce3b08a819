// Runs us and each peer side by side. `npm run bench -- render` runs one group.
import { lacks } from "../test/support/references.js";

const GROUPS = {
  render: async () => (await import("./render.js")).renderRows(),
  check: async () => (await import("./check.js")).checkRows(),
  fleet: async () => (await import("./check.js")).fleetRows(),
  scan: async () => (await import("./scan.js")).scanRows(),
  audit: async () => (await import("./audit.js")).auditRows(),
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(GROUPS);
if (names.some((name) => !Object.hasOwn(GROUPS, name))) {
  console.error(`The groups are ${Object.keys(GROUPS).join(", ")}.`);
  process.exitCode = 2;
} else if (lacks("corpus", "baselinePython", "tokenizers")) {
  console.error("The benchmarks need ../shared/corpus, and scripts/install-references.sh for the peers.");
  process.exitCode = 2;
} else {
  for (const name of names) console.table(await GROUPS[name]());
}
