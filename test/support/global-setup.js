import { mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { lacks, references } from "./references.js";

export default function setup() {
  const missing = Object.keys(references).filter((name) => lacks(name));
  const skipping = `Tests that need ${missing.join(", ")} are skipped; see docs/development.md.`;
  if (missing.length > 0 && process.env.CHATGATE_NO_SKIPS) throw new Error(`CHATGATE_NO_SKIPS is set. ${skipping}`);

  // Keeps the developer's own cache and temporary folder clean.
  const scratch = mkdtempSync(join(tmpdir(), "chatgate-tests-"));
  process.env.TMPDIR = scratch;
  process.env.XDG_CACHE_HOME = join(scratch, "cache");

  return async () => {
    // Vitest is still ending its last worker, and would take a blocked event loop for that worker's time-out.
    await rm(scratch, { recursive: true, force: true });
    if (missing.length > 0) console.log(skipping);
  };
}
