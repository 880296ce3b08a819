import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
}

/** A new folder holding `files`, removed when the test run ends. */
export function scratchFolder(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "case-"));
  writeFiles(folder, files);
  return folder;
}
