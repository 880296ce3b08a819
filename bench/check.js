// `chatgate check` beside a Python script that only loads the same tokenizers and encodes the corpus requests.
import {
  appendFileSync,
  copyFileSync,
  linkSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { readdir } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { COMMAND } from "../test/support/cli.js";
import { references } from "../test/support/references.js";
import { measure } from "./measure.js";

const SMALL_FLEET = ["qwen3", "gemma3", "llama3_1"];
const TOKENIZERS = [...SMALL_FLEET, "llama2", "gptoss", "deepseek_v3", ...SMALL_FLEET, "gptoss"];
const LARGE_FLEET = 100;
const RUNS = 5;
const CACHE = "cache";

const corpus = (...parts) => join(references.corpus, ...parts);

export function writeModel(name, folder) {
  const model = JSON.parse(readFileSync(corpus("models.json"), "utf8"))[name];
  const files = join(references.tokenizers, model.package.replace(/@[\d.]+$/, ""), "models");
  mkdirSync(folder, { recursive: true });
  for (const file of ["tokenizer.json", "tokenizer_config.json"]) copyFileSync(join(files, file), join(folder, file));
  copyFileSync(corpus("templates", model.template), join(folder, "chat_template.jinja"));
  writeFileSync(join(folder, "config.json"), JSON.stringify({ model_type: model.model_type }));
  return folder;
}

function commandIn(cwd) {
  const env = { ...process.env, XDG_CACHE_HOME: join(cwd, CACHE) };
  return (args, statuses) => measure(process.execPath, [COMMAND, ...args], { cwd, env, statuses });
}

const median = (runs) => runs.toSorted((a, b) => a.seconds - b.seconds)[Math.floor(runs.length / 2)];
const shown = ({ seconds, cpuSeconds, mebibytes }) =>
  `${seconds.toFixed(2)} s (${cpuSeconds.toFixed(2)} s of CPU), ${Math.round(mebibytes)} MiB`;

async function smallFleetRows(cwd) {
  const chatgate = commandIn(cwd);
  const folders = SMALL_FLEET.map((name) => writeModel(name, join(cwd, "models", name)));
  for (const name of SMALL_FLEET) {
    await chatgate(["add", name, `models/${name}`, "--config", "chatgate.yaml"]);
    await chatgate(["review", name, "--all", "--reason", "Benchmark"]);
  }

  const script = [join(import.meta.dirname, "load-and-encode.py"), corpus("requests.jsonl"), ...folders];
  const [python, cold, warm] = [[], [], []];
  for (let run = 0; run < RUNS; run++) {
    python.push(await measure(references.baselinePython, script));
    rmSync(join(cwd, CACHE), { recursive: true });
    cold.push(await chatgate(["check"]));
    warm.push(await chatgate(["check"]));
  }
  const peer = median(python);
  const row = (work, ours, target) => {
    const ratio = `${(peer.seconds / ours.seconds).toFixed(1)}×`;
    return { work, peer: shown(peer), ours: shown(ours), ratio, target };
  };
  return [
    row("check of 3 models, empty cache", median(cold), "3×, aim 5×"),
    row("the same check again", median(warm), "15×, aim 20×, under 250 MiB"),
  ];
}

/** Each model has a template of its own. Four of the tokenizers repeat a vocabulary in a file that hashes apart. */
async function largeFleetRows(cwd) {
  const bases = TOKENIZERS.map((name, index) => {
    const folder = writeModel(name, join(cwd, "tokenizers", String(index)));
    appendFileSync(join(folder, "tokenizer.json"), "\n".repeat(index));
    return folder;
  });
  const templates = (await readdir(corpus("templates"))).toSorted().slice(0, LARGE_FLEET);
  const entries = templates.map((template, index) => {
    const folder = join(cwd, "models", `m${index}`);
    mkdirSync(folder, { recursive: true });
    for (const file of ["tokenizer.json", "tokenizer_config.json", "config.json"]) {
      linkSync(join(bases[index % bases.length], file), join(folder, file));
    }
    copyFileSync(corpus("templates", template), join(folder, "chat_template.jinja"));
    return `  m${index}: { source: models/m${index} }\n`;
  });
  const config = "version: 1\nengines: [huggingface-jinja]\nwarn: [portability, parity]\nmodels:\n";
  writeFileSync(join(cwd, "chatgate.yaml"), config + entries.join(""));

  const chatgate = commandIn(cwd);
  await chatgate(["record", "--reason", "Benchmark"]);
  // Nothing was reviewed, so findings block; every check still runs.
  const ours = await chatgate(["check", "--no-cache"], [1]);
  if (!ours.stderr.includes(`/${LARGE_FLEET} models`)) throw new Error("the check showed no progress");
  const work = `check of ${LARGE_FLEET} models with ${bases.length} tokenizers, no cache`;
  return [{ work, peer: "none", ours: shown(ours), ratio: "", target: "under 30 s and 1.5 GiB" }];
}

async function inScratch(rowsIn) {
  const scratch = mkdtempSync(join(tmpdir(), "chatgate-bench-"));
  try {
    return await rowsIn(scratch);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Rows of `{ work, peer, ours, ratio, target }`. Ratios are of elapsed time, from runs that take turns. */
export const checkRows = () => inScratch(smallFleetRows);
export const fleetRows = () => inScratch(largeFleetRows);

if (process.argv[1] === import.meta.filename) console.table(await checkRows());
