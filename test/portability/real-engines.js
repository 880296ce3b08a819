// Renders small templates on the real engines. Each result is `{ text }` or `{ error }`.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { Template } from "@huggingface/jinja";
import { startLlamaServer, tinyGguf } from "../support/llama-server.js";
import { references, root } from "../support/references.js";
import { scratchFolder } from "../support/scratch.js";

/** Sets the variables that the small templates use. */
export const PRELUDE = Object.entries({
  s: "'a b'",
  n: "2",
  nothing: "none",
  xs: "[2, 1, 2]",
  words: "['b', 'a']",
  d: "{'z': 1, 'k': 'é'}",
  schema: "{'items': [1]}",
  ms: "[{'role': 'user', 'n': 2}, {'role': 'tool', 'n': 1}]",
})
  .map(([name, value]) => `{% set ${name} = ${value} %}`)
  .join("");

const messages = [{ role: "user", content: "x" }];

function onBridge(engine, templates) {
  const each = { request: { messages }, variables: { messages } };
  const cases = templates.map((_, template) => ({ ...each, template, now: "2026-03-05T14:07:09" }));
  const input = [{ open: { engine, templates, specialTokens: {} } }, ...cases].map((line) => JSON.stringify(line));
  const python = engine === "transformers" ? references.baselinePython : references.python;
  const options = { input: input.join("\n"), encoding: "utf8", stdio: "pipe" };
  const lines = execFileSync(python, [join(root, "assets/bridge.py"), "4096"], options)
    .trimEnd()
    .split("\n");
  return lines.slice(1).map((line) => JSON.parse(line));
}

function onHuggingfaceJinja(source) {
  try {
    return { text: new Template(source).render({ messages }) };
  } catch (error) {
    return { error: error.message };
  }
}

/** One server holds them all. A syntax error stops it from starting, and is then found by halving. */
export async function onLlamaServer(templates, gguf = tinyGguf()) {
  const arms = templates.map((source, index) => `{% elif probe == ${index} %}${source}`);
  const template = `{% if probe is not defined %}{{ messages[0].content }}${arms.join("")}{% endif %}`;
  const file = join(scratchFolder({ "t.jinja": template }), "t.jinja");
  const server = await startLlamaServer({ gguf, flags: ["--chat-template-file", file] }).catch((error) => ({
    error: error.message,
  }));
  if (server.error) {
    if (templates.length === 1) return [{ ...server, started: false }];
    const half = templates.length >> 1;
    return [
      ...(await onLlamaServer(templates.slice(0, half), gguf)),
      ...(await onLlamaServer(templates.slice(half), gguf)),
    ];
  }
  try {
    const results = [];
    for (const probe of templates.keys()) {
      const body = JSON.stringify({ messages, chat_template_kwargs: { probe } });
      const reply = await (await fetch(`${server.url}/apply-template`, { method: "POST", body })).json();
      results.push(reply.error ? { error: reply.error.message } : { text: reply.prompt });
    }
    return results;
  } finally {
    await server.stop();
  }
}

export const REAL_ENGINES = {
  transformers: (templates) => onBridge("transformers", templates),
  "huggingface-jinja": (templates) => templates.map(onHuggingfaceJinja),
  "llama.cpp": onLlamaServer,
  minijinja: (templates) => onBridge("minijinja", templates),
};
