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
const TRAINING_ROWS = 8000;

/** Lines of our docs and sources, drawn in a fixed order, so that no two messages are alike. */
function writer() {
  const files = ["docs", "src"].flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true })
      .filter((name) => /\.(?:md|ts)$/.test(name))
      .toSorted((a, b) => a.localeCompare(b))
      .map((name) => join(root, folder, name)),
  );
  const lines = files
    .flatMap((file) => readFileSync(file, "utf8").split("\n"))
    .filter((line) => line.length > 60 && !/[<>]/.test(line));
  let state = 1;
  const next = () => lines[(state = (state * 48_271) % 2_147_483_647) % lines.length].trim();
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

function trainingSet(text = writer()) {
  const exchange = () => [
    { role: "user", content: text(3) },
    { role: "assistant", content: text(10) },
  ];
  return Array.from({ length: TRAINING_ROWS }, () => JSON.stringify({ messages: [...exchange(), ...exchange()] }));
}

/** Rows of `{ work, peer, ours, ratio, target }`. */
export async function auditRows() {
  const folder = mkdtempSync(join(tmpdir(), "chatgate-bench-"));
  const [model, file] = [join(folder, "model"), join(folder, "rows.jsonl")];
  const compare = async (work, rows, flags, target) => {
    writeFileSync(file, rows.join("\n"));
    const peer = await measure(references.baselinePython, [join(import.meta.dirname, "audit.py"), model, file]);
    const ours = await measure(process.execPath, [COMMAND, "audit", model, file, "--format", "json", ...flags]);
    const { total } = JSON.parse(ours.stdout).tokens;
    if (total !== Number(peer.stdout)) throw new Error(`${work}: we count ${total} tokens, and Python ${peer.stdout}`);
    const shown = ({ seconds, cpuSeconds, mebibytes }) =>
      `${seconds.toFixed(1)} s (${cpuSeconds.toFixed(1)} s of CPU), ${mebibytes.toFixed(0)} MiB`;
    const ratio = `${(peer.seconds / ours.seconds).toFixed(1)}×`;
    return {
      work: `${work}: ${rows.length} rows, ${total} tokens`,
      peer: shown(peer),
      ours: shown(ours),
      ratio,
      target,
    };
  };
  try {
    writeModel("qwen3", model);
    return [
      await compare("audit of an agent log", agentLog(), [], "4×"),
      await compare("audit of training rows", trainingSet(), ["--for", "training"], "1.5×"),
    ];
  } finally {
    rmSync(folder, { recursive: true });
  }
}
