import { ChatgateError } from "../../chat/errors.ts";
import type { ChatRequest } from "../../chat/request.ts";
import { isJsonArray, isJsonObject, type JsonObject } from "../../jinja/json.ts";
import type { Adapter } from "../adapter.ts";
import { Endpoint, type EndpointSettings } from "../http.ts";
import { endsWithAssistant } from "../../conversation/messages.ts";
import type { ServerSettings } from "../settings.ts";
import { DATE_VARIABLES, SERVER_REWRITES } from "./rewrites.ts";
import { askServer, idsIn, isOwnServer, textIn } from "./server.ts";

type Connection = EndpointSettings & Pick<ServerSettings, "model">;

export const runLlamaServer: Adapter<ServerSettings> = async (task) => {
  const endpoint = new Endpoint(task.settings);
  const { model } = task.settings;
  const props = await readProps(endpoint, model);
  const tokenize = async (content: string, addSpecial: boolean): Promise<readonly number[]> =>
    idsIn(endpoint, await endpoint.require("/tokenize", { model, content, add_special: addSpecial }), "tokens");
  // Behind llama-server a golden has these among its ids, and not in its text.
  const [before, after] = isOwnServer(task) ? ["", ""] : await addedText(endpoint, model, props);
  const prefills = await prefillsAssistant(endpoint, model);

  const results = await askServer(task, {
    obstacle(request) {
      if (isOwnServer(task)) return undefined;
      const field = request.continue_final_message;
      if (typeof field === "string" && field !== "content" && field !== "reasoning_content") {
        return "it can continue only content and reasoning_content";
      }
      if (field || !prefills || !endsWithAssistant(request)) return undefined;
      return "it continues a final assistant message, unless it is started with --no-prefill-assistant";
    },
    async render({ request, now }) {
      const dated = DATE_VARIABLES.apply(request, now);
      const reply = await endpoint.post(
        "/apply-template",
        isOwnServer(task) ? { ...dated, model } : bodyOf(dated, model),
      );
      if ("error" in reply) return reply;
      const prompt = textIn(endpoint, reply.body, "prompt");
      return { status: "rendered", text: before + prompt + after, ids: await tokenize(prompt, true) };
    },
    encode: (text) => tokenize(text.slice(before.length, text.length - after.length), true),
  });
  const version = props["build_info"];
  return { version: typeof version === "string" ? version : "unknown", results, rewrites: SERVER_REWRITES };
};

export interface RunningServer {
  /** By name. It has made their newlines LF, and dropped a final one. */
  readonly templates: Readonly<Record<string, string>>;
  readonly specialTokens: Readonly<Record<string, string>>;
  /** Undefined if it does not show its tokens. */
  readonly addsBos: boolean | undefined;
  readonly addsEos: boolean | undefined;
  /** The prompt as shown, and with the BOS or EOS that the server may have taken off to add them as ids. */
  render(request: ChatRequest): Promise<{ texts: [string, ...string[]] } | { error: string }>;
}

export async function readServer(settings: Connection): Promise<RunningServer> {
  const endpoint = new Endpoint(settings);
  const { model } = settings;
  const props = await readProps(endpoint, model);
  const textOf = (key: string): string => (typeof props[key] === "string" ? props[key] : "");
  const toolUse = textOf("chat_template_tool_use");
  const templates = { default: textIn(endpoint, props, "chat_template"), ...(toolUse && { tool_use: toolUse }) };
  const added = await addedText(endpoint, model, props).catch(asRefusal);
  const [before, after] = "error" in added ? ["", ""] : added;
  return {
    templates,
    specialTokens: { bos_token: textOf("bos_token"), eos_token: textOf("eos_token") },
    addsBos: "error" in added || textOf("bos_token") === "" ? undefined : before !== "",
    addsEos: "error" in added || textOf("eos_token") === "" ? undefined : after !== "",
    async render(request) {
      const reply = await endpoint.post("/apply-template", bodyOf(request, model)).catch(asRefusal);
      if ("error" in reply) return reply;
      const prompt = textIn(endpoint, reply.body, "prompt");
      return { texts: [prompt, before + prompt, before + prompt + after] };
    },
  };
}

/** A proxy may pass `/props` and no other route. */
function asRefusal(error: unknown): { error: string } {
  if (error instanceof ChatgateError) return { error: error.message };
  throw error;
}

function readProps(endpoint: Endpoint, model: string | undefined): Promise<JsonObject> {
  return endpoint.require(model === undefined ? "/props" : `/props?model=${encodeURIComponent(model)}`);
}

function bodyOf(request: ChatRequest, model: string | undefined): JsonObject {
  return { ...request, model, add_generation_prompt: request.add_generation_prompt ?? false };
}

/** The BOS and EOS that the server's tokenizer adds, and that `/apply-template` therefore leaves out. */
async function addedText(endpoint: Endpoint, model: string | undefined, props: JsonObject): Promise<[string, string]> {
  const { tokens } = await endpoint.require("/tokenize", { model, content: "a", add_special: true, with_pieces: true });
  const pieces = isJsonArray(tokens) ? tokens.map((token) => (isJsonObject(token) ? token["piece"] : undefined)) : [];
  const added = (piece: unknown, name: string): string =>
    typeof piece === "string" && piece === props[name] ? piece : "";
  return [added(pieces[0], "bos_token"), added(pieces.at(-1), "eos_token")];
}

/** `/props` does not say. A server that prefills refuses two final assistant messages before it renders. */
async function prefillsAssistant(endpoint: Endpoint, model: string | undefined): Promise<boolean> {
  const messages = ["user", "assistant", "assistant"].map((role) => ({ role, content: "a" }));
  const reply = await endpoint.post("/apply-template", { model, messages, add_generation_prompt: false });
  return "error" in reply && reply.error.includes("assistant messages at the end");
}
