// Runs `chatgate fix` on each template of a folder, and keeps its output and report for judge.py.
//
//   node scripts/repairs/run.js TEMPLATES RESULTS PURPOSE [NAME...]
//
// Without names it goes on where it stopped. A name is any part of a file's name, and is run again.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";

const COMMAND = join(import.meta.dirname, "../../dist/bin/chatgate.js");
const [templates, results, purpose, ...names] = process.argv.slice(2);

for (const file of readdirSync(templates).filter((each) => each.endsWith(".jinja"))) {
  const output = join(results, purpose, basename(file, ".jinja"));
  const record = join(output, "report.json");
  if (names.length > 0 ? !names.some((name) => file.includes(name)) : existsSync(record)) continue;
  rmSync(output, { recursive: true, force: true });
  mkdirSync(output, { recursive: true });
  const args = [COMMAND, "fix", join(templates, file), "--for", purpose, "--output", output, "--format", "json"];
  const started = performance.now();
  const { stdout, stderr, status } = spawnSync(process.execPath, args, { encoding: "utf8", maxBuffer: Infinity });
  const seconds = (performance.now() - started) / 1000;
  if (status !== 0 && status !== 1) throw new Error(`${file}: ${stderr}`);
  const report = JSON.parse(stdout);
  writeFileSync(record, JSON.stringify({ ...report, seconds }));
  console.log(`${file}: ${report.repairs.length} repaired, ${report.left.length} left, ${seconds.toFixed(1)} s`);
}
