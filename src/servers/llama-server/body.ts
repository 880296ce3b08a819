// What llama-server reads from a body. It passes over an option of the wrong type, but not such a field of a message.
import { isJsonArray, isJsonObject } from "../../jinja/json.ts";
import { fieldName } from "../../conversation/paths.ts";
import { UnservedBody, type Given } from "../body.ts";
import type { DraftObject } from "../draft.ts";

export type Text = ReturnType<Given["string"]>;

/** An empty string counts as no value. */
export interface Message {
  readonly given: Given;
  readonly role: Text;
  /** The string, or the text of each part. */
  readonly content: Text | readonly Text[] | undefined;
  readonly reasoning: Text | undefined;
  readonly name: Text | undefined;
  readonly callId: Text | undefined;
  readonly calls: readonly Call[];
}

export interface Call {
  readonly id: Text | undefined;
  readonly name: Text;
  readonly values: Given;
}

export interface Prefill {
  readonly message: Message;
  /** The reasoning is left open, and the content is not written. */
  readonly inReasoning: boolean;
}

export interface Chat {
  /** Without the prefill. */
  readonly messages: readonly Message[];
  readonly prefill: Prefill | undefined;
  readonly tools: readonly DraftObject[] | undefined;
  readonly generationPrompt: boolean;
  readonly variables: readonly [string, Given][];
}

const MEDIA_PARTS = ["image_url", "input_audio"];

export function readChat(body: Given): Chat {
  const all = body.get("messages").items().map(readMessage);
  const tools = body.get("tools").optional()?.items().map(readTool) ?? [];
  checkOptions(body, tools.length > 0);
  const prefill = readPrefill(body, all);
  return {
    messages: prefill ? all.slice(0, -1) : all,
    prefill,
    tools: tools.length > 0 ? tools : undefined,
    generationPrompt: !prefill && body.get("add_generation_prompt").value !== false,
    variables: readVariables(body.get("chat_template_kwargs")),
  };
}

/** The field may be left out, but it may not be null. */
function optionalText(field: Given): Text | undefined {
  if (field.value === null) field.refuse("is null: leave it out instead");
  return field.value === undefined || field.value === "" ? undefined : field.string();
}

function readMessage(message: Given): Message {
  const role = message.object().get("role").string();
  const [content, calls] = [message.get("content"), message.get("tool_calls")];
  if (content.value === undefined && (role.value !== "assistant" || calls.value === undefined)) {
    content.expected("a string, a list of parts or null");
  }
  return {
    given: message,
    role,
    content: readContent(content),
    reasoning: optionalText(message.get("reasoning_content")),
    name: optionalText(message.get("name")),
    callId: optionalText(message.get("tool_call_id")),
    calls: callsIn(calls).map(readCall),
  };
}

function callsIn(calls: Given): Given[] {
  return isJsonObject(calls.value) ? calls.entries().map(([, call]) => call) : (calls.optional()?.items() ?? []);
}

function readContent(content: Given): Message["content"] {
  if (!content.present || content.value === "") return undefined;
  if (content.isString()) return content;
  if (!isJsonArray(content.value)) content.expected("a string, a list of parts or null");
  const texts = content.items().map(readPart);
  return texts.length > 0 ? texts : undefined;
}

function readPart(part: Given): Text {
  const type = part.object().get("type");
  if (MEDIA_PARTS.some((name) => name === type.value)) {
    const problem =
      "llama-server refuses it without a projector (--mmproj), and with one chatgate cannot know its prompt";
    throw new UnservedBody(`${fieldName(part.path)} is an image or audio: ${problem}`);
  }
  type.oneOf(["text"]);
  return part.get("text").string();
}

function functionIn(item: Given): Given {
  item.object().get("type").oneOf(["function"]);
  return item.get("function").object();
}

function readCall(call: Given): Call {
  const called = functionIn(call);
  const values = called.get("arguments");
  if (values.value === undefined) values.expected("JSON text");
  return { id: optionalText(call.get("id")), name: called.get("name").string(), values };
}

function readTool(tool: Given): DraftObject {
  const defined = functionIn(tool);
  const parameters = defined.get("parameters");
  return {
    type: tool.get("type"),
    function: {
      name: defined.get("name").string(),
      description: optionalText(defined.get("description")) ?? "",
      parameters: parameters.value === undefined ? {} : parameters,
    },
  };
}

function readPrefill(body: Given, messages: readonly Message[]): Prefill | undefined {
  const message = messages.at(-1);
  const continued = body.get("continue_final_message");
  const field = continued.value;
  if (field === true || field === "content" || field === "reasoning_content") {
    const generation = body.get("add_generation_prompt");
    if (generation.value !== false) generation.expected("false when continue_final_message is set");
  } else if (message?.role.value !== "assistant") {
    return undefined;
  } else if (messages.at(-2)?.role.value === "assistant") {
    message.given.refuse("is a second assistant message at the end of the conversation");
  }
  if (!message) return undefined;
  const onlyReasons = message.reasoning !== undefined && message.content === undefined;
  return { message, inReasoning: field === "reasoning_content" || (field !== "content" && onlyReasons) };
}

function readVariables(variables: Given): [string, Given][] {
  const thinking = variables.get("enable_thinking");
  if (thinking.isString()) thinking.expected("true or false, not a string");
  return isJsonObject(variables.value) ? variables.entries() : [];
}

/** None of these changes the prompt. */
function checkOptions(body: Given, hasTools: boolean): void {
  const [choice, grammar] = [body.get("tool_choice"), body.get("grammar")];
  if (choice.isString()) choice.oneOf(["auto", "none", "required"]);
  if (grammar.value !== undefined && hasTools && choice.value !== "none") grammar.refuse("cannot be used with tools");
  if (grammar.isString() && grammar.value && body.get("json_schema").present) {
    grammar.refuse("cannot be used with json_schema");
  }
  const format = body.get("response_format").get("type");
  if (format.isString() && format.value) format.oneOf(["text", "json_object", "json_schema"]);
  body.get("reasoning_format").optional()?.oneOf(["none", "auto", "deepseek", "deepseek-legacy"]);
  const logprobs = body.get("logprobs");
  if (logprobs.value !== true) body.get("top_logprobs").optional()?.refuse("needs logprobs to be true");
  else if (hasTools && body.get("stream").value === true) logprobs.refuse("cannot be used with tools in a stream");
}
