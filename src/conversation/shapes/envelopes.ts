// Finds the body inside what logs and batch files wrap it in.
import { isJsonArray, isJsonObject, type Json, type JsonObject } from "../../jinja/json.ts";
import { listAt } from "../fields.ts";
import { valueAt } from "../paths.ts";
import { decoded, unreadable, without } from "./pieces.ts";
import { TELEMETRY_INPUT } from "./typed-parts.ts";

const WRAPPERS = ["request", "body", "params", "request_body", "attributes"];
const BODY_KEYS = ["messages", "conversations", "instruction", "chosen", "chosen_messages", TELEMETRY_INPUT];
const OLD_TELEMETRY_INPUT = "gen_ai.prompt";
const REDACTED = "redacted-by-litellm";
const CHAT_URL = /(?:chat\/completions|responses|messages)\/?(?:\?.*)?$/;
const OTHER_URL = /\/v1\/(?:embeddings|completions|moderations|rerank)\b/;
/** What may lie beside a list of messages. */
const BESIDE = [
  "tools",
  "functions",
  "documents",
  "system",
  "add_generation_prompt",
  "continue_final_message",
  "chat_template_kwargs",
];

export const isMessage = (item: Json): boolean => isJsonObject(item) && ("role" in item || "from" in item);

/** `path` is a key, or keys and indexes with dots between them. JSON text on the way is read. */
export function followed(row: Json, path: string): Json | undefined {
  const start = decoded(row, "the row");
  const steps = valueAt(start, [path]) === undefined ? path.split(/[.[\]]+/).filter(Boolean) : [path];
  const found = steps.reduce((value, step) => decoded(valueAt(value, [step]), `"${step}"`), start);
  if (!isJsonArray(found)) return found ?? undefined;
  const parent = steps.slice(0, -1).reduce((value, step) => decoded(valueAt(value, [step]), `"${step}"`), start);
  const beside = BESIDE.map((key) => [key, valueAt(parent, [key]) ?? valueAt(start, [key])] as const);
  return { ...Object.fromEntries(beside), messages: found };
}

/** A value for `--path`, where plain keys lead to a list of messages. */
export function pathIn(value: Json | undefined, depth = 3): string[] | undefined {
  if (isJsonArray(value)) return value.some(isMessage) ? [] : undefined;
  for (const [key, inner] of depth > 0 && isJsonObject(value) ? Object.entries(value) : []) {
    const rest = /^[a-z_]{1,30}$/.test(key) ? pathIn(inner, depth - 1) : undefined;
    if (rest) return [key, ...rest];
  }
  return undefined;
}

export function unwrapped(value: Json | undefined): JsonObject {
  const row = decoded(value, "the row");
  if (isJsonArray(row) && (row.length === 0 || row.some(isMessage))) return { messages: row };
  if (!isJsonObject(row)) return unreadable('a request must be an object with "messages", or a list of messages');
  if (row["call_type"] != null && "messages" in row) return fromLiteLlm(row);
  if (BODY_KEYS.some((key) => row[key] != null)) return row;
  const { input, url, custom_id: batchId } = row;
  if (typeof url === "string" && (batchId == null ? OTHER_URL.test(url) : !CHAT_URL.test(url)))
    unreadable("this request is not for a chat endpoint");
  if (row[OLD_TELEMETRY_INPUT] != null) return { ...row, [TELEMETRY_INPUT]: row[OLD_TELEMETRY_INPUT] };
  const wrapper = isJsonObject(input) && "messages" in input ? "input" : WRAPPERS.find((key) => isWrapped(row[key]));
  if (wrapper === undefined) return row;
  const inner = decoded(row[wrapper], `"${wrapper}"`);
  const body = wrapper === "attributes" && isJsonArray(inner) ? unwrapped(attributesOf(inner)) : unwrapped(inner);
  const holdsInput = (each: JsonObject): boolean => [...BODY_KEYS, "input", "prompt"].some((key) => each[key] != null);
  if (holdsInput(row) && !holdsInput(body)) return row;
  // An envelope's own `input` or `system` says nothing of the conversation.
  const around = without(row, wrapper, "input", "prompt", "system", "output", "conversation", "response");
  return { ...(wrapper === "params" && batchId != null && { url: "/v1/messages" }), ...around, ...body };
}

const isWrapped = (value: Json | undefined): boolean =>
  isJsonObject(value) || isJsonArray(value) || (typeof value === "string" && /^\s*\{/.test(value));

function fromLiteLlm(row: JsonObject): JsonObject {
  const { call_type: call, messages } = row;
  const texts = [messages, ...listAt(messages).map((message) => valueAt(message, ["content"]))];
  if (texts.includes(REDACTED)) unreadable("LiteLLM hid this request's messages; turn message logging on");
  if (messages == null) unreadable("LiteLLM logged no messages for this request");
  if (typeof call !== "string" || !/^a?(?:completion|responses)$|messages/.test(call))
    unreadable("LiteLLM logged a call that is no chat");
  const parameters = decoded(row["model_parameters"], '"model_parameters"');
  const body = {
    ...without(row, "messages", "response", "model_parameters"),
    ...(isJsonObject(parameters) && parameters),
  };
  const given = decoded(messages, '"messages"');
  if (call.endsWith("responses")) return { ...body, input: given };
  if (isJsonObject(given) && !isMessage(given)) return { ...body, ...given };
  return { ...body, messages: typeof given === "string" ? [{ role: "user", content: given }] : [given ?? []].flat() };
}

/** OTLP writes attributes as a list of keys and typed values. */
function attributesOf(list: readonly Json[]): JsonObject {
  return Object.fromEntries(
    list.filter(isJsonObject).map(({ key, value }) => [typeof key === "string" ? key : "", typedValue(value)]),
  );
}

function typedValue(value: Json | undefined): Json {
  if (!isJsonObject(value)) return value ?? null;
  const [kind, inner = null] = Object.entries(value)[0] ?? [];
  if (kind === "arrayValue") return listAt(valueAt(inner, ["values"])).map(typedValue);
  if (kind === "kvlistValue") return attributesOf(listAt(valueAt(inner, ["values"])));
  return kind === "intValue" ? Number(inner) : inner;
}

const EXPORTS = [
  ["resourceSpans", "scopeSpans", "spans"],
  ["resourceLogs", "scopeLogs", "logRecords"],
] as const;

/** The spans or events of an OTLP export that hold a conversation. Undefined for any other row. */
export function exportedSpans(row: Json): Json[] | undefined {
  const steps = EXPORTS.find(([first]) => isJsonObject(row) && row[first] != null);
  const isInput = (attribute: Json): boolean =>
    [TELEMETRY_INPUT, OLD_TELEMETRY_INPUT, `${OLD_TELEMETRY_INPUT}.0.role`].some(
      (key) => valueAt(attribute, ["key"]) === key,
    );
  const within = (parents: readonly Json[], key: string): Json[] =>
    parents.flatMap((each) => listAt(valueAt(each, [key])));
  return steps?.reduce<Json[]>(within, [row]).filter((span) => within([span], "attributes").some(isInput));
}
