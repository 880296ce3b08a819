// Records what llama-server makes of each reply: npx tsx scripts/parsers/llama-server.js
// It derives its parser from the template, and parses a reply that it is given to continue.
import { isDeepStrictEqual } from "node:util";
import { readJson } from "../../src/chat/json.ts";
import { QUESTION } from "../../src/conversation/samples.ts";
import { writeRows } from "../../test/parsers/recorded.js";
import { startLlamaServer } from "../../test/support/llama-server.js";
import { everyTemplate } from "./replies.js";

/** 258 is the stop token of the tiny model. */
const STOP_AT_ONCE = { max_tokens: 1, logit_bias: [[258, 100]] };

async function parse(url, { text, tools, variables }) {
  const body = {
    messages: [QUESTION, { role: "assistant", content: text }],
    tools,
    chat_template_kwargs: variables,
    continue_final_message: true,
    add_generation_prompt: false,
    ...STOP_AT_ONCE,
  };
  const response = await fetch(`${url}/v1/chat/completions`, { method: "POST", body: JSON.stringify(body) });
  if (!response.ok) return { status: response.status };
  const { tool_calls: calls = [] } = (await response.json()).choices[0].message;
  return {
    calls: calls.map(({ function: call }) => ({
      name: call.name,
      arguments: readJson(call.arguments) ?? call.arguments,
    })),
  };
}

const rows = [];
const seen = new Set();
for (const { name: from, template, calls: turns, responseTemplate } of everyTemplate()) {
  const key = JSON.stringify(turns.map(({ text }) => text.trim()));
  if (turns.length === 0 || responseTemplate || seen.has(key)) continue;
  seen.add(key);
  const server = await startLlamaServer({ template, prefillAssistant: true, flags: ["-c", "16384"] }).catch(
    () => undefined,
  );
  if (!server) {
    console.error(`llama-server does not start with ${from}`);
    continue;
  }
  for (const turn of turns) {
    const result = await parse(server.url, turn);
    rows.push({ from, text: turn.text, result: isDeepStrictEqual(result.calls, turn.calls) ? "whole" : result });
  }
  await server.stop();
}
writeRows("llama-server-calls", rows);
