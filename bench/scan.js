// `chatgate scan` of every corpus template in one command, with no cache, start-up included.
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { COMMAND } from "../test/support/cli.js";
import { references } from "../test/support/references.js";
import { measure } from "./measure.js";

const RUNS = 3;
const TARGET_MS = 100;

function coldScan(templates) {
  const options = { env: { ...process.env, CHATGATE_NO_CACHE: "1" }, statuses: [0, 1] };
  return measure(process.execPath, [COMMAND, "scan", ...templates], options);
}

/** Rows of `{ work, peer, ours, ratio, target }`. The ratio is of the target to the elapsed time. */
export async function scanRows() {
  const folder = join(references.corpus, "templates");
  const templates = (await readdir(folder)).map((name) => join(folder, name));
  const runs = [];
  for (let run = 0; run < RUNS; run++) runs.push(await coldScan(templates));
  const median = runs.toSorted((a, b) => a.seconds - b.seconds)[Math.floor(RUNS / 2)];
  const [elapsed, cpu] = [median.seconds, median.cpuSeconds].map((seconds) => (1000 * seconds) / templates.length);
  return [
    {
      work: `scan of ${templates.length} templates, no cache`,
      peer: "none",
      ours: `${elapsed.toFixed(0)} ms a template (${cpu.toFixed(0)} ms of CPU)`,
      ratio: `${(TARGET_MS / elapsed).toFixed(1)}×`,
      target: `${TARGET_MS} ms a template`,
    },
  ];
}

if (process.argv[1] === import.meta.filename) console.table(await scanRows());
