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
const ROUNDS = 21;

const corpusText = (...parts) => readFileSync(join(references.corpus, ...parts), "utf8");

/** CPU time, which other work on the machine disturbs less than the clock. It includes V8's helper threads. */
function microseconds(passes, renders) {
  const start = process.cpuUsage();
  // Measuring the text makes V8 join its pieces, as any use of it would.
  for (let pass = 0; pass < passes; pass++) for (const render of renders) Buffer.byteLength(render());
  const { user, system } = process.cpuUsage(start);
  return (user + system) / passes / renders.length;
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

/** The contenders take turns. Gives the median round of each. */
async function race(contenders) {
  const times = contenders.map(() => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, contender] of contenders.entries()) times[index].push(await contender());
  }
  return times.map((each) => each.toSorted((a, b) => a - b)[ROUNDS >> 1]);
}

/** No render follows one of the same template, so V8 cannot tune the engine to any one of them. */
async function againstPeers(sources, requests, transformers) {
  const templates = sources.map((source) => ({
    source,
    ours: new ChatTemplate(source, { specialTokens: CORPUS_TOKENS }),
    peer: new PeerTemplate(source),
  }));
  const jobs = requests.flatMap((request) =>
    templates.map((template) => ({ ...template, request, variables: templateVariables(request, CORPUS_TOKENS) })),
  );
  const ourRenders = jobs.map(
    ({ ours, request }) =>
      () =>
        ours.render(request),
  );
  const peerRenders = jobs.map(
    ({ peer, variables }) =>
      () =>
        peer.render(variables),
  );
  const pythonRenders = jobs.map(({ source, variables }) => ({ source, variables }));
  const [time, javascript, python] = await race([
    () => microseconds(500, ourRenders),
    () => microseconds(50, peerRenders),
    () => transformers.time({ passes: 50, renders: pythonRenders }),
  ]);
  return [
    row("one render", "transformers", [time, python], "6×"),
    row("one render", "@huggingface/jinja", [time, javascript], ""),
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
    const times = await race([
      () => microseconds(10, [() => render(short)]),
      () => microseconds(1, [() => render(long)]),
    ]);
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
    rows.push(
      ...(await againstPeers(
        sources.map(([, source]) => source),
        requests,
        transformers,
      )),
    );
  } finally {
    transformers.stop();
  }
  for (const [name, source] of sources) rows.push(...(await growth(name, source, requests.at(-1))));
  return rows;
}

if (process.argv[1] === import.meta.filename) console.table(await renderRows());
