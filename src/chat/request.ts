import { isJsonArray, isJsonObject, type Json, type JsonObject } from "../jinja/json.ts";
import { RequestError } from "./errors.ts";
import type { Message, Tool } from "./message.ts";

/** A request in the shape servers use. Other keys, such as `id` or `model`, do not affect the prompt. */
export interface ChatRequest extends JsonObject {
  readonly messages: readonly (Message | JsonObject)[];
  readonly tools?: readonly (Tool | JsonObject)[] | null;
  readonly documents?: readonly JsonObject[] | null;
  readonly add_generation_prompt?: boolean;
  /** `true` continues `content`; a string names another field of the last message. */
  readonly continue_final_message?: boolean | string;
  readonly chat_template_kwargs?: JsonObject | null;
}

/** Arguments of `apply_chat_template` itself, which Python cannot be given a second time as variables. */
const RESERVED_VARIABLES = ["messages", "tools", "documents", "add_generation_prompt", "continue_final_message"];

function listProblem(key: string, list: Json | undefined): string | undefined {
  if (list == null) return undefined;
  if (!isJsonArray(list)) return `"${key}" must be a list`;
  const index = list.findIndex((item) => !isJsonObject(item));
  return index === -1 ? undefined : `${key}[${index}] must be an object`;
}

/** What is wrong with a request's shape, if anything. */
export function requestProblem(request: unknown): string | undefined {
  if (!isJsonObject(request)) return 'a request must be an object with "messages"';
  const { messages, chat_template_kwargs: variables, continue_final_message: continued } = request;
  if (!isJsonArray(messages)) return 'a request needs "messages", a list';
  if (messages.length === 0) return '"messages" is empty';
  const problem =
    listProblem("messages", messages) ??
    listProblem("tools", request["tools"]) ??
    listProblem("documents", request["documents"]);
  if (problem !== undefined) return problem;
  if (typeof (request["add_generation_prompt"] ?? false) !== "boolean") {
    return '"add_generation_prompt" must be true or false';
  }
  if (typeof (continued ?? false) !== "boolean" && typeof continued !== "string") {
    return '"continue_final_message" must be true, false or the name of a field';
  }
  if (variables == null) return undefined;
  if (!isJsonObject(variables)) return '"chat_template_kwargs" must be an object';
  const reserved = RESERVED_VARIABLES.find((name) => variables[name] !== undefined);
  return reserved && `"${reserved}" belongs in the request itself, not in "chat_template_kwargs"`;
}

export function assertRequest(request: unknown): asserts request is ChatRequest {
  const problem = requestProblem(request);
  if (problem !== undefined) throw new RequestError(problem);
}

/** Only the keys that affect the prompt, with `variables` as defaults for its own. */
export function promptRequest(request: ChatRequest, variables: JsonObject = {}): ChatRequest {
  const merged = { ...variables, ...request.chat_template_kwargs };
  return {
    messages: request.messages,
    ...(request.tools != null && { tools: request.tools }),
    ...(request.documents != null && { documents: request.documents }),
    ...(request.add_generation_prompt != null && { add_generation_prompt: request.add_generation_prompt }),
    ...(request.continue_final_message && { continue_final_message: request.continue_final_message }),
    ...(Object.keys(merged).length > 0 && { chat_template_kwargs: merged }),
  };
}

/** What `parseJson` returns, or a plain object of the application's own type. Its shape is checked when it is used. */
export type RequestInput = ChatRequest | Json | { readonly messages: readonly object[] };
