// Recognises how a row stores its conversation, and gives it in OpenAI's shape.
import type { Json, JsonObject } from "../../jinja/json.ts";
import type { ChatRequest } from "../../chat/request.ts";
import { withStringArguments } from "../messages.ts";
import { fromAnthropic, isAnthropic } from "./anthropic.ts";
import { exportedSpans, followed, isMessage, unwrapped } from "./envelopes.ts";
import { fromLegacyFunctions, hasLegacyFunctions } from "./legacy.ts";
import { decoded, objectsIn, toolsFrom, unreadable, without } from "./pieces.ts";
import { fromResponses } from "./responses.ts";
import { fromShareGpt, isShareGptTurn } from "./sharegpt.ts";
import { alpacaPrompt, alternativesIn, completed, REPLY_COLUMNS, turnsIn } from "./training.ts";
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
}

/** An OpenAI request stays as it is. Throws a `ChatgateError`, which quotes none of the row, if it cannot be read. */
export function readShape(value: Json, { path, served = false }: ShapeOptions = {}): Shaped {
  const spans = exportedSpans(value);
  if (spans?.length === 0) unreadable(`no span of this export has ${TELEMETRY_INPUT}`);
  const rows = spans ?? [path === undefined ? value : followed(value, path)];
  const read = rows.map((row) => shapeOf(unwrapped(row), served));
  const shape = read[0]?.shape ?? "openai";
  const requests = read.flatMap((each) => each.requests);
  if (!served || shape === "openai") return { shape, requests };
  return { shape, requests: requests.map((request) => withStringArguments(request as ChatRequest)) };
}

const one = (shape: Shape, request: JsonObject): Shaped => ({ shape, requests: [request] });

function shapeOf(row: JsonObject, served: boolean): Shaped {
  if (row[TELEMETRY_INPUT] != null) return one("opentelemetry", fromTelemetry(row));
  const alternatives = alternativesIn(row);
  const { messages, conversations, conversation, instruction, prompt, completion, input, output } = row;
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
  const dialogue = conversations ?? (Array.isArray(conversation) ? conversation : undefined);
  const requestOf = (turns: readonly JsonObject[]): JsonObject[] =>
    dialogue != null || instruction != null
      ? [fromShareGpt(rest, turns)]
      : [...fromMessages(rest, turns, served).requests];
  const asked = (): JsonObject[] => {
    if ((messages ?? dialogue) != null) return objectsIn(messages ?? dialogue, "the conversation");
    return instruction == null ? turnsIn(prompt ?? row["question"], '"prompt"', "user") : alpacaPrompt(row);
  };
  if (alternatives)
    return { shape: "preference", requests: alternatives.flatMap((each) => requestOf(completed(asked(), each))) };
  if (dialogue != null) return { shape: "sharegpt", requests: requestOf(asked()) };
  if (instruction != null || (typeof input === "string" && typeof output === "string")) {
    const reply = turnsIn(output ?? row["response"], '"output"', "assistant");
    return one("alpaca", fromShareGpt(rest, [...alpacaPrompt(row), ...reply]));
  }
  if (input != null) return one("responses", fromResponses(row));
  if (prompt == null) return unreadable(unknownShape(row));
  const turns = completion == null ? asked() : completed(asked(), turnsIn(completion, '"completion"', "assistant"));
  return { shape: "prompt-completion", requests: requestOf(turns) };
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
    return `the span has no ${TELEMETRY_INPUT}; turn the capture of content on`;
  return 'a request must be an object with "messages", or have another known shape; --path KEY says where its conversation lies';
}
