// Loopback servers with the routes of servers that are too large to install for every run. They serve the model in
// model.js, written out by hand, with its byte vocabulary.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { BOS, REFUSAL } from "./model.js";

/** `answer(path, body, request)` gives `[status, body]`, or nothing to leave the client waiting. */
export async function listen(answer) {
  const server = createServer(async (request, response) => {
    const reply = await answer(request.url, request.method === "POST" ? await json(request) : undefined, request);
    if (reply) response.writeHead(reply[0], { "content-type": "application/json" }).end(JSON.stringify(reply[1]));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const stop = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}`, stop };
}

function chatml(messages, { separator, opensTurn }) {
  const turns = messages.map(({ role, content, tool_calls: calls = [] }) => {
    const text = Array.isArray(content) ? content.map((part) => part.text).join(separator) : content;
    const written = calls.map(({ function: { name, arguments: args } }) => {
      return name + (typeof args === "string" ? args.replaceAll(/": ?/g, '": ') : JSON.stringify(args));
    });
    return `<|im_start|>${role}\n${text}${written.join("")}<|im_end|>\n`;
  });
  return turns.join("") + (opensTurn ? "<|im_start|>assistant\n" : "");
}

const NOT_FOUND = [404, { detail: "Not Found" }];
const hasSecret = ({ messages }) => messages.some(({ content }) => content === "secret");

function openAiRoutes({ tokenizer }, { prefix, textKey, versionPath, chatPath, separator, opensTurn }) {
  const decoded = new Map();
  return async (path, body) => {
    if (path === versionPath) return [200, { version: "0.0.1" }];
    if (path === `${prefix}/detokenize`) return [200, { [textKey]: decoded.get(body.tokens.join()) }];
    if (path !== `${prefix}/tokenize` && path !== chatPath) return NOT_FOUND;
    if (body.messages && hasSecret(body)) return [400, { error: { message: REFUSAL } }];
    const calls = body.messages?.flatMap((message) => message.tool_calls ?? []) ?? [];
    if (calls.some((call) => typeof call.function.arguments !== "string")) return [400, { message: "not a string" }];
    const text = body.prompt ?? BOS + chatml(body.messages, { separator, opensTurn: opensTurn(body) });
    const tokens = (await tokenizer.tokenize(text)).map(({ id }) => id);
    decoded.set(tokens.join(), text);
    return [200, path === chatPath ? { token_ids: tokens } : { tokens, count: tokens.length }];
  };
}

export const vllmRoutes = (model) =>
  openAiRoutes(model, {
    prefix: "",
    textKey: "prompt",
    versionPath: "/version",
    chatPath: "/v1/chat/completions/render",
    separator: "\n",
    opensTurn: (body) => body.add_generation_prompt ?? true,
  });

export const sglangRoutes = (model) =>
  openAiRoutes(model, {
    prefix: "/v1",
    textKey: "text",
    versionPath: "/get_server_info",
    separator: " ",
    opensTurn: () => true,
  });

export const ollamaRoutes = () => (path, body) => {
  if (path === "/api/version") return [200, { version: "0.0.1" }];
  if (path === "/api/show") return [200, { model_info: { "tokenizer.ggml.add_bos_token": true } }];
  if (path !== "/api/chat" || !body._debug_render_only) return NOT_FOUND;
  return [200, { _debug_info: { rendered_template: chatml(body.messages, { opensTurn: true }) } }];
};
