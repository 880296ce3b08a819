// What the real parsers gave. scripts/parsers/ writes these files.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const fileOf = (name) => join(import.meta.dirname, "../fixtures/parsers", `${name}.jsonl`);

export function writeRows(name, rows) {
  writeFileSync(fileOf(name), rows.map((row) => `${JSON.stringify(row)}\n`).join(""));
}

export function recordedRows(name) {
  return readFileSync(fileOf(name), "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
}
