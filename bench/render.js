// Rendering speed beside transformers and @huggingface/jinja, and its growth with the length of a conversation.
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Template as PeerTemplate } from "@huggingface/jinja";
import { ChatTemplate, templateVariables } from "#dist/chat/chat-template.js";
import { references } from "../test/support/references.js";

const TEMPLATES = {
  Qwen3: "trl--qwen3.jinja",
  "gpt-oss": "lcpp--openai-gpt-oss-120b.jinja",
  "Llama 3.1": "lcpp--meta-llama-Llama-3.1-8B-Instruct.jinja",
  "GLM-4.6": "lcpp--GLM-4.6.jinja",
};
const REQUESTS = ["plain", "multi_turn", "tool_round_trip", "tool_then_next_turn"];
const CORPUS_TOKENS = { bos_token: "<s>", eos_token: "</s>" };
const ROUNDS = 20;

const corpusText = (...parts) => readFileSync(join(references.corpus, ...parts), "utf8");

/** CPU time, which other work on the machine disturbs less than the clock. It includes V8's helper threads. */
function microseconds(count, work) {
  const start = process.cpuUsage();
  // Reading the text makes V8 join its pieces, which the peers also have to do.
  for (let run = 0; run < count; run++) work().indexOf("\0");
  const { user, system } = process.cpuUsage(start);
  return (user + system) / count;
}

function startTransformers() {
  const child = spawn(references.baselinePython, [join(import.meta.dirname, "render.py")], {
    env: { ...process.env, TRANSFORMERS_VERBOSITY: "error" },
    stdio: ["pipe", "pipe", "inherit"],
  });
  const answers = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  return {
    async time(job) {
      child.stdin.write(`${JSON.stringify(job)}\n`);
      return Number((await answers.next()).value);
    },
    stop: () => child.stdin.end(),
  };
}

/** The contenders take turns, and each keeps its best round. */
async function race(contenders) {
  const times = contenders.map(() => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, contender] of contenders.entries()) times[index].push(await contender());
  }
  return times.map((each) => Math.min(...each));
}

async function againstPeers(name, source, requests, transformers) {
  const [ours, peer] = [new ChatTemplate(source, { specialTokens: CORPUS_TOKENS }), new PeerTemplate(source)];
  const totals = [0, 0, 0];
  for (const request of requests) {
    const variables = templateVariables(request, CORPUS_TOKENS);
    const times = await race([
      () => microseconds(2500, () => ours.render(request)),
      () => microseconds(100, () => peer.render(variables)),
      () => transformers.time({ source, variables, count: 100 }),
    ]);
    times.forEach((time, index) => (totals[index] += time / requests.length));
  }
  const [time, javascript, python] = totals;
  return [
    row(`render ${name}`, "transformers", [time, python], "5×"),
    row(`render ${name}`, "@huggingface/jinja", [time, javascript], ""),
  ];
}

async function growth(name, source, { messages, tools }) {
  const template = new ChatTemplate(source, { specialTokens: CORPUS_TOKENS });
  const turns = messages.filter(({ role }) => role !== "system");
  const ofLength = (length) => ({ tools, messages: Array.from({ length }, (_, index) => turns[index % turns.length]) });
  const [short, long] = [ofLength(200), ofLength(2000)];
  const modes = { plain: (request) => template.render(request), traced: (request) => template.trace(request).text };
  const rows = [];
  for (const [mode, render] of Object.entries(modes)) {
    const times = await race([() => microseconds(30, () => render(short)), () => microseconds(3, () => render(long))]);
    rows.push(
      row(`${name}, ${mode}, 200 messages`, "our own 2,000 messages", times, "about 10×, if the template is linear"),
    );
  }
  return rows;
}

function row(work, peer, [ours, theirs], target) {
  const shown = (time) => `${time.toFixed(1)} µs`;
  return {
    work,
    peer: `${peer}: ${shown(theirs)}`,
    ours: shown(ours),
    ratio: `${(theirs / ours).toFixed(1)}×`,
    target,
  };
}

/** Rows of `{ work, peer, ours, ratio, target }`. */
export async function renderRows() {
  const all = corpusText("requests.jsonl")
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  const requests = REQUESTS.map((id) => all.find((request) => request.id === id));
  const sources = Object.entries(TEMPLATES).map(([name, file]) => [name, corpusText("templates", file)]);
  const transformers = startTransformers();
  const rows = [];
  try {
    for (const [name, source] of sources) rows.push(...(await againstPeers(name, source, requests, transformers)));
  } finally {
    transformers.stop();
  }
  for (const [name, source] of sources) rows.push(...(await growth(name, source, requests.at(-1))));
  return rows;
}

if (process.argv[1] === import.meta.filename) console.table(await renderRows());
