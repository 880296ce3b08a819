import { UnservedBody, type Given } from "../body.ts";
import type { DraftObject } from "../draft.ts";
import { flagOf, pythonTemplate, toolChoiceOf } from "../openai.ts";
import type { Server } from "../server.ts";
import { bypass, doubt } from "./bypass.ts";
import { contentFormat } from "./content-format.ts";
import { messagesOf, type Reading } from "./messages.ts";

const EFFORTS = ["none", "minimal", "low", "medium", "high", "xhigh", "max"];
/** They change the ids after the template has run. */
const TOKENIZING_KEYS = ["add_special_tokens", "truncate_prompt_tokens"];

/** `/v1/chat/completions` of a vLLM that was started with a tool parser, and otherwise with its defaults. */
export const VLLM: Server = {
  name: "vllm",
  version: "0.33.0",
  tested: true,
  bypass,
  doubt,
  select: (body, { templates }) =>
    body.get("tools").present
      ? undefined
      : templates.find(({ role, name }) => role === "processor" && name === "default"),
  load(copy, files) {
    const template = pythonTemplate(copy, files);
    const reading = { format: contentFormat(template), knowsDeveloper: /(["'])developer\1/.test(copy.text) };
    return { template, prepare: (body) => ({ request: requestOf(body, reading) }) };
  },
};

function requestOf(body: Given, reading: Reading): DraftObject {
  for (const holder of [body, body.get("chat_template_kwargs")])
    holder
      .get("chat_template")
      .optional()
      ?.refuse("needs a server that was started with --trust-request-chat-template");
  const unknowable = TOKENIZING_KEYS.find((key) => body.get(key).value);
  if (unknowable)
    throw new UnservedBody(`chatgate does not apply "${unknowable}", so it cannot know vllm's ids for this request`);
  const opensTurn = flagOf(body.get("add_generation_prompt"), true);
  const continues = flagOf(body.get("continue_final_message"), false);
  if (opensTurn && continues)
    body.get("continue_final_message").refuse('needs "add_generation_prompt": false beside it');
  const { tools, documents, ...variables } = variablesOf(body);
  const offered = toolsOf(body);
  return {
    messages: messagesOf(body.get("messages"), reading),
    tools: tools ?? offered,
    documents: body.get("documents").optional()?.items().map(documentOf) ?? documents,
    add_generation_prompt: opensTurn,
    continue_final_message: continues,
    chat_template_kwargs: { ...variables, add_generation_prompt: undefined, continue_final_message: undefined },
  };
}

function toolsOf(body: Given): DraftObject[] | undefined {
  const tools = body.get("tools").optional()?.items().map(toolOf);
  if (tools?.length === 0) body.get("tools").refuse("is empty; leave it out");
  const choice = body.get("tool_choice");
  if (!tools && choice.present && choice.value !== "none") choice.refuse('needs "tools"');
  // Whatever the choice, the template is given every tool.
  toolChoiceOf(body);
  return tools;
}

function toolOf(tool: Given): DraftObject {
  if (tool.get("type").value !== undefined) tool.get("type").oneOf(["function"]);
  const definition = tool.get("function").object();
  const deferred = tool.get("defer_loading").optional();
  return {
    type: "function",
    function: {
      name: definition.get("name").string(),
      description: definition.get("description").optional()?.string() ?? null,
      parameters: definition.get("parameters").optional()?.object() ?? null,
      strict: definition.get("strict").optional(),
      defer_loading: definition.get("defer_loading").optional() ?? deferred,
    },
    defer_loading: deferred,
  };
}

function documentOf(document: Given): Given {
  for (const [, member] of document.entries()) member.string();
  return document;
}

function variablesOf(body: Given): DraftObject {
  const given = body.get("chat_template_kwargs").optional()?.entries() ?? [];
  const effort = body.get("reasoning_effort").optional()?.oneOf(EFFORTS);
  const switches = effort && given.every(([name]) => name !== "enable_thinking");
  return {
    ...Object.fromEntries(given.filter(([, { value }]) => value !== null && value !== "auto")),
    ...(effort && { reasoning_effort: effort }),
    ...(switches && { enable_thinking: effort !== "none" }),
  };
}
