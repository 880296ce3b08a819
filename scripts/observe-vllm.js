// node scripts/observe-vllm.js PROGRAM: asks a real vLLM test/servers/questions.js, and records its answers.
// It imports TypeScript, so it needs Node 24 or newer.
import { Endpoint } from "../src/engines/http.ts";
import { writeFileSync } from "node:fs";
import { startVllm } from "../test/engines/real-servers.js";
import { QUESTIONS } from "../test/servers/questions.js";

const { url, stop } = await startVllm(process.argv[2], ["--trust-request-chat-template"]);
try {
  const server = new Endpoint({ name: "vllm", url });
  const answers = {};
  for (const { id, template, body } of QUESTIONS) {
    const reply = await server.post("/v1/chat/completions/render", { ...body, chat_template: template });
    const decoded = reply.body && (await server.require("/detokenize", { tokens: reply.body.token_ids }));
    answers[id] = decoded ? { text: decoded.prompt } : { error: reply.status };
  }
  const { version } = await server.require("/version");
  const file = new URL("../test/fixtures/servers/vllm.json", import.meta.url);
  writeFileSync(file, `${JSON.stringify({ version, answers }, undefined, 2)}\n`);
} finally {
  await stop();
}
