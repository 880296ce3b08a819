// Recognises how a row stores its conversation, and gives it in OpenAI's shape.
import { ChatgateError } from "../../chat/errors.ts";
import { isJsonArray, isJsonObject, type Json, type JsonObject } from "../../jinja/json.ts";
import type { ChatRequest } from "../../chat/request.ts";
import { withStringArguments } from "../messages.ts";
import { fromAnthropic, isAnthropic } from "./anthropic.ts";
import { exportedSpans, followed, isMessage, pathIn, unwrapped } from "./envelopes.ts";
import { fromLegacyFunctions, hasLegacyFunctions } from "./legacy.ts";
import { decoded, objectsIn, toolsFrom, unreadable, without } from "./pieces.ts";
import { fromResponses } from "./responses.ts";
import { fromShareGpt, isShareGptTurn } from "./sharegpt.ts";
import { alpacaPrompt, alternativesIn, completed, isPlainText, REPLY_COLUMNS, replyIn, turnsIn } from "./training.ts";
import { fromLlamaFactory, fromTelemetry, isLlamaFactory, TELEMETRY_INPUT } from "./typed-parts.ts";

export type Shape =
  | "openai"
  | "openai-functions"
  | "responses"
  | "anthropic"
  | "opentelemetry"
  | "sharegpt"
  | "llama-factory"
  | "alpaca"
  | "prompt-completion"
  | "preference";

export interface ShapeOptions {
  /** Where the conversation lies in a row of no known shape, such as `payload.history`. */
  readonly path?: string | undefined;
  /** The requests go to a server, which takes arguments as text and has its own way with legacy functions. */
  readonly served?: boolean | undefined;
}

export interface Shaped {
  readonly shape: Shape;
  /** One, or both sides of a preference. They have yet to pass `requestProblem`. */
  readonly requests: readonly JsonObject[];
  /** What was assumed, where the row could mean something else. */
  readonly assumed?: string | undefined;
}

const PLAIN_PROMPT =
  'plain text under "prompt" is taken as a user\'s message; TRL trains such rows as raw text, with no template';

const SYSTEM_COLUMN = /^sys(?:tem)?[_-]?(?:(?:prompt|message|msg|instruction)s?)?$/i;

/** An OpenAI request stays as it is. Throws a `ChatgateError`, which quotes none of the row, if it cannot be read. */
export function readShape(value: Json, { path, served = false }: ShapeOptions = {}): Shaped {
  const row = path === undefined ? value : followed(value, path);
  if (row === undefined) return withoutPath(value, `nothing at --path ${path}`, served);
  const spans = exportedSpans(row);
  if (spans?.length === 0) unreadable(`no span of this export has ${TELEMETRY_INPUT}`);
  const shaped: Shaped = spans
    ? { shape: "opentelemetry", requests: spans.flatMap((span) => shapeOf(unwrapped(span), served).requests) }
    : withUnreadColumn(unwrapped(row), served);
  if (!served || shaped.shape === "openai") return shaped;
  return { ...shaped, requests: shaped.requests.map((request) => withStringArguments(request as ChatRequest)) };
}

/** Trainers read such a column only when they are told to, and we cannot know that. */
function withUnreadColumn(row: JsonObject, served: boolean): Shaped {
  const shaped = shapeOf(row, served);
  const column = Object.keys(row).find((key) => key !== "system" && SYSTEM_COLUMN.test(key) && row[key]);
  if (column === undefined) return shaped;
  return { ...shaped, assumed: `"${column}" is not read; if it is the system prompt, rename it to "system"` };
}

function withoutPath(row: Json, lack: string, served: boolean): Shaped {
  try {
    return { ...readShape(row, { served }), assumed: `rows with ${lack} are read by their own shape` };
  } catch (error) {
    if (error instanceof ChatgateError) unreadable(`the row has ${lack}`);
    throw error;
  }
}

const one = (shape: Shape, request: JsonObject): Shaped => ({ shape, requests: [request] });

function shapeOf(row: JsonObject, served: boolean): Shaped {
  if (row[TELEMETRY_INPUT] != null) return one("opentelemetry", fromTelemetry(row));
  const alternatives = alternativesIn(row);
  const { messages, conversations, conversation, instruction, prompt, input, output } = row;
  if (messages != null && !alternatives) return fromMessages(row, messages, served);

  const rest = without(
    row,
    "conversations",
    "conversation",
    "instruction",
    "input",
    "history",
    "prompt",
    ...REPLY_COLUMNS,
  );
  // In a request of the Responses API, `conversation` is an id.
  const dialogue =
    conversations ?? (isPlainText(conversation) || isJsonObject(conversation) ? undefined : conversation);
  const assumed = isPlainText(prompt) && !isJsonArray(row["chosen"]) ? PLAIN_PROMPT : undefined;
  const requestOf = (turns: readonly JsonObject[]): JsonObject[] =>
    dialogue != null || instruction != null
      ? [fromShareGpt(rest, turns)]
      : [...fromMessages(rest, turns, served).requests];
  const asked = (): JsonObject[] => {
    if ((messages ?? dialogue) != null) return objectsIn(messages ?? dialogue, "the conversation");
    return instruction == null ? turnsIn(prompt ?? row["question"], '"prompt"', "user") : alpacaPrompt(row);
  };
  if (alternatives)
    return {
      shape: "preference",
      requests: alternatives.flatMap((each) => requestOf(completed(asked(), each))),
      assumed,
    };
  if (dialogue != null) return { shape: "sharegpt", requests: requestOf(asked()) };
  if (instruction != null || (typeof input === "string" && typeof output === "string"))
    return one("alpaca", fromShareGpt(rest, [...alpacaPrompt(row), ...(replyIn(row) ?? [])]));
  if (row["encoding_format"] != null || row["dimensions"] != null) unreadable("this is a request for embeddings");
  if (input != null) return one("responses", fromResponses(row));
  if (prompt == null) return unreadable(unknownShape(row));
  if (row["completions"] != null) unreadable('the steps under "completions" are raw text, which needs no template');
  if (isPlainText(prompt) && row["max_tokens"] != null)
    unreadable("this is a request to complete raw text, which needs no template");
  const reply = replyIn(row);
  return { shape: "prompt-completion", requests: requestOf(reply ? completed(asked(), reply) : asked()), assumed };
}

function fromMessages(given: JsonObject, written: Json, served: boolean): Shaped {
  const messages = objectsIn(written, '"messages"');
  const row = withColumnsDecoded({ ...given, messages });
  if (messages.some(isShareGptTurn)) return one("sharegpt", fromShareGpt(row, messages));
  if (isLlamaFactory(messages)) return one("llama-factory", fromLlamaFactory(row, messages));
  if (isAnthropic(row, messages)) return one("anthropic", fromAnthropic(row, messages));
  if (!served && hasLegacyFunctions(row, messages)) return one("openai-functions", fromLegacyFunctions(row, messages));
  return one("openai", row);
}

function withColumnsDecoded(row: JsonObject): JsonObject {
  const { tools, chat_template_kwargs: variables } = row;
  const hasTextTools = typeof tools === "string" || (Array.isArray(tools) && typeof tools[0] === "string");
  const tooled = hasTextTools ? { ...without(row, "tools"), ...toolsFrom(tools) } : row;
  if (typeof variables !== "string") return tooled;
  return { ...tooled, chat_template_kwargs: decoded(variables, '"chat_template_kwargs"') };
}

function unknownShape(row: JsonObject): string {
  if ("messages" in row) return 'a request needs "messages", a list';
  if (isMessage(row)) return 'this is one message, not a request; put the conversation in a list, or under "messages"';
  if (row["custom_id"] != null && "response" in row)
    return "this is a batch's output, which lacks the request; use its input file";
  if (Object.keys(row).some((key) => key.startsWith("gen_ai.")))
    return `the span has no ${TELEMETRY_INPUT}; have its emitter capture content, in the current GenAI conventions`;
  const path = pathIn(row)?.join(".");
  if (path) return `the row has no known shape; add --path ${path}, where it has messages`;
  return 'a request must be an object with "messages", or have another known shape; --path KEY says where its conversation lies';
}
