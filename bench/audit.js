// `chatgate audit` beside a Python script that only renders and encodes the same rows, start-up included.
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { COMMAND } from "../test/support/cli.js";
import { references, root } from "../test/support/references.js";
import { writeModel } from "./check.js";
import { measure } from "./measure.js";

const CONVERSATIONS = 200;
const TURNS = 12;
const TRAINING_ROWS = 6000;
const FEW_ROWS = 3000;
const RUNS = 3;

/** Lines of the installed packages' docs and types, shuffled. None comes twice, which would flatter a cache. */
function writer() {
  const folder = join(root, "node_modules");
  const names = readdirSync(folder, { recursive: true }).filter((name) => /\.(?:md|d\.ts)$/.test(name));
  const all = names
    .toSorted((a, b) => a.localeCompare(b))
    .flatMap((name) => readFileSync(join(folder, name), "utf8").split("\n"));
  const lines = [...new Set(all.map((line) => line.trim()))].filter((line) => /^[^<>]{40,400}$/.test(line));
  let state = 1;
  const next = () => {
    const at = (state = (state * 48_271) % 2_147_483_647) % lines.length;
    [lines[at], lines[lines.length - 1]] = [lines.at(-1), lines[at]];
    return lines.pop();
  };
  return (count) => Array.from({ length: count }, next).join("\n");
}

/** Conversations take turns, as on a busy server. */
function agentLog(text = writer()) {
  const parameters = { type: "object", properties: { query: { type: "string", description: text(1) } } };
  const tools = ["search", "open", "edit", "run"].map((name) => ({
    type: "function",
    function: { name, description: text(2), parameters },
  }));
  const system = { role: "system", content: text(40) };
  const histories = Array.from({ length: CONVERSATIONS }, () => [system, { role: "user", content: text(3) }]);
  return Array.from({ length: TURNS }).flatMap((_, turn) =>
    histories.map((messages, index) => {
      const row = JSON.stringify({ messages, tools });
      const id = `call_${index}_${turn}`;
      const call = {
        id,
        type: "function",
        function: { name: "search", arguments: JSON.stringify({ query: text(1) }) },
      };
      if (turn % 3 === 2) messages.push({ role: "assistant", content: text(3) }, { role: "user", content: text(1) });
      else
        messages.push(
          { role: "assistant", content: "", tool_calls: [call] },
          { role: "tool", tool_call_id: id, content: text(12) },
        );
      return row;
    }),
  );
}

function trainingSet(count, text = writer()) {
  const exchange = () => [
    { role: "user", content: text(1) },
    { role: "assistant", content: text(4) },
  ];
  return Array.from({ length: count }, () => JSON.stringify({ messages: [...exchange(), ...exchange()] }));
}

const median = (runs) => runs.toSorted((a, b) => a.seconds - b.seconds)[Math.floor(runs.length / 2)];
const shown = ({ seconds, cpuSeconds, mebibytes }) =>
  `${seconds.toFixed(1)} s (${cpuSeconds.toFixed(1)} s of CPU), ${mebibytes.toFixed(0)} MiB`;

/** Rows of `{ work, peer, ours, ratio, target }`. */
export async function auditRows() {
  const folder = mkdtempSync(join(tmpdir(), "chatgate-bench-"));
  const file = join(folder, "rows.jsonl");
  const compare = async (work, name, rows, flags, target) => {
    const model = writeModel(name, join(folder, name));
    writeFileSync(file, rows.join("\n"));
    const [peers, runs] = [[], []];
    for (let run = 0; run < RUNS; run++) {
      peers.push(await measure(references.baselinePython, [join(import.meta.dirname, "audit.py"), model, file]));
      runs.push(await measure(process.execPath, [COMMAND, "audit", model, file, "--format", "json", ...flags]));
    }
    const [peer, ours] = [median(peers), median(runs)];
    const { total } = JSON.parse(ours.stdout).tokens;
    if (total !== Number(peer.stdout)) throw new Error(`${work}: we count ${total} tokens, and Python ${peer.stdout}`);
    return {
      work: `${work}, ${name}: ${rows.length} rows, ${total} tokens`,
      peer: shown(peer),
      ours: shown(ours),
      ratio: `${(peer.seconds / ours.seconds).toFixed(1)}×`,
      target,
    };
  };
  const training = (name, rows) => compare("audit of training rows", name, rows, ["--for", "training"], "1.5×");
  try {
    const rows = trainingSet(TRAINING_ROWS);
    return [
      await compare("audit of an agent log", "qwen3", agentLog(), [], "4×"),
      await training("qwen3", rows),
      await training("gemma3", rows.slice(0, FEW_ROWS)),
    ];
  } finally {
    rmSync(folder, { recursive: true });
  }
}
