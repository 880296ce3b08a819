import type { ChatTemplate } from "../../chat/chat-template.ts";
import { walk } from "../../jinja/syntax/walk.ts";
import { Given } from "../body.ts";
import { contentOwner } from "../content-loops.ts";
import { Joined, type DraftObject } from "../draft.ts";
import { architectureOf, flagOf, folderOf, pythonTemplate, type ContentFormat } from "../openai.ts";
import type { Prepared, Server } from "../server.ts";
import { messageOf } from "./messages.ts";
import { offeredTools } from "./tools.ts";

const EFFORTS = ["none", "minimal", "low", "medium", "high", "xhigh", "ultra", "max"];
/** SGLang goes by these names in config.json. */
const OWN_ENCODERS = /DeepseekV4|KimiK3|InklingForConditionalGeneration/;
const MEDIA_WORD = /image|audio|video|vision/;
const MESSAGE_NAMES: readonly unknown[] = ["message", "msg", "m"];

/** `/v1/chat/completions`. SGLang does not start without a GPU or a build of its own, so this follows its source. */
export const SGLANG: Server = {
  name: "sglang",
  version: "0.5.23",
  tested: false,
  bypass: (files) => (OWN_ENCODERS.test(architectureOf(folderOf(files))) ? "code of its own" : undefined),
  load(copy, files) {
    const template = pythonTemplate(copy, files);
    const format = contentFormat(template);
    return { template, prepare: (body) => prepared(body, format) };
  },
};

function contentFormat({ jinja }: ChatTemplate): ContentFormat {
  let takesParts = MEDIA_WORD.test(jinja.source);
  walk(jinja.body, (node) => {
    takesParts ||= node.type === "For" && MESSAGE_NAMES.includes(contentOwner(node.iterable));
  });
  return takesParts ? "openai" : "string";
}

function prepared(body: Given, format: ContentFormat): Prepared {
  const given = body.get("messages").items();
  const messages = given.map((message) => messageOf(message, format));
  const tools = offeredTools(body);
  const continues = flagOf(body.get("continue_final_message"), false);

  // A final reply in text never reaches the template as a reply.
  const content = given.at(-1)?.get("role").value === "assistant" ? messages.at(-1)?.["content"] : undefined;
  const reply = content instanceof Given || content instanceof Joined || content === "" ? content : undefined;
  if (reply !== undefined) messages.splice(-1, 1, ...(continues ? [] : [{ role: "user", content: reply }]));
  const finish = continues ? () => ({ ending: reply }) : undefined;

  const request = { messages, tools, add_generation_prompt: true, chat_template_kwargs: variablesOf(body) };
  const unwrapped = tools?.map((tool) => tool["function"] ?? null);
  return { request, finish, fallback: unwrapped && { request: { ...request, tools: unwrapped }, finish } };
}

function variablesOf(body: Given): DraftObject {
  const asked = body.get("reasoning").get("effort").optional() ?? body.get("reasoning_effort").optional();
  const effort = asked?.isString() ? asked.oneOf(EFFORTS) : asked;
  const thinks =
    effort === undefined ? body.get("reasoning").get("enabled").value === true || undefined : effort !== "none";
  const given = body.get("chat_template_kwargs").optional()?.entries() ?? [];
  return { reasoning_effort: effort, thinking: thinks, enable_thinking: thinks, ...Object.fromEntries(given) };
}
