import { ChatgateError } from "../../chat/errors.ts";
import { parseJson, readJson } from "../../chat/json.ts";
import { REQUEST_LIMITS } from "../../chat/limits.ts";
import { requestProblem, type ChatRequest } from "../../chat/request.ts";
import { isJsonArray, isJsonObject, type Json, type JsonObject } from "../../jinja/json.ts";
import { shownPath, tooLarge, within } from "../files.ts";
import { parseYaml, yamlValue } from "../yaml.ts";
import { linesOf } from "./lines.ts";
import { slipsInJson, slipsInMessages, slipsInYaml } from "./slips.ts";
import { createReadStream } from "node:fs";

/** One request as it was written, or why its line cannot be read. `place` is like `log.jsonl:7`. */
export type Entry = { readonly place: string } & (Written | { readonly error: ChatgateError });

interface Written {
  readonly written: JsonObject;
  /** Slips in the text that it was read from. Finding them takes a second reading. */
  readonly textSlips?: () => string[];
}

/** Reads a JSON, JSON Lines or YAML file, or standard input for `-`. JSON Lines are streamed. */
export async function* readEntries(file: string): AsyncGenerator<Entry> {
  const name = file === "-" ? "standard input" : shownPath(file);
  const isYaml = /\.ya?ml$/i.test(file);
  const namedAsLines = /\.(?:jsonl|ndjson)$/i.test(file);
  let isLines: boolean | undefined;
  let whole = "";
  let count = 0;

  for await (const { number, text } of linesOf(file === "-" ? process.stdin : createReadStream(file), name)) {
    const blank = text.trim() === "";
    // A lone bracket opens one pretty-printed value, whatever the file is called.
    if (!blank) isLines ??= namedAsLines ? !/^\s*[[{]\s*$/.test(text) : !isYaml && typeof readJson(text) === "object";
    if (!isLines) whole += `${text}\n`;
    else if (!blank) {
      count++;
      yield* lineEntries(text, `${name}:${number}`);
    }
    if (whole.length > REQUEST_LIMITS.bytes) throw tooLarge(name, REQUEST_LIMITS.bytes);
  }
  if (count > 0) return;

  const isJson = !isYaml && /^\s*[[{]/.test(whole);
  const documents = isJson ? [] : within(name, () => parseYaml(whole));
  const values = within(name, () => (isJson ? [parseJson(whole)] : documents.map(yamlValue)));
  if (values.length === 0) throw new ChatgateError(`${name} is empty; it should hold a request with "messages"`);
  const textSlips = (): string[] =>
    isJson ? slipsInJson(whole) : documents.flatMap((each) => slipsInYaml(each, whole));
  for (const [index, written] of within(name, () => values.flatMap(requestsIn)).entries())
    yield { place: name, written, ...(index === 0 && { textSlips }) };
}

export function slipsOf({ written, textSlips }: Written): string[] {
  return [...(textSlips?.() ?? []), ...slipsInMessages(written)];
}

/** Every request of a file. The first bad one is an error. */
export async function readRequests(file: string): Promise<(Written & { place: string; request: ChatRequest })[]> {
  const requests = [];
  for await (const entry of readEntries(file)) {
    if ("error" in entry) throw entry.error;
    const problem = requestProblem(entry.written);
    if (problem !== undefined) throw new ChatgateError(`${entry.place}: ${problem}`);
    requests.push({ ...entry, request: entry.written as ChatRequest });
  }
  return requests;
}

function lineEntries(line: string, place: string): Entry[] {
  try {
    return within(place, () => requestsIn(parseJson(line))).map((written) => ({
      place,
      written,
      textSlips: () => slipsInJson(line),
    }));
  } catch (error) {
    if (error instanceof ChatgateError) return [{ place, error }];
    throw error;
  }
}

/** Takes a request, a bare list of messages, a log record that wraps a request, or a list of those. */
function requestsIn(value: Json): JsonObject[] {
  if (isJsonArray(value)) {
    const isConversation = value.length === 0 || value.some((item) => isJsonObject(item) && "role" in item);
    return isConversation ? [{ messages: value }] : value.flatMap(requestsIn);
  }
  const record = isJsonObject(value) ? value : {};
  if ("messages" in record) return [record];
  const { request, body, ...around } = record;
  const wrapped = request ?? body;
  if (isJsonObject(wrapped) && "messages" in wrapped) return [{ ...around, ...wrapped }];
  throw new ChatgateError(
    "role" in record
      ? 'this is one message, not a request; put the conversation in a list, or under "messages"'
      : 'a request must be an object with "messages", or a list of messages',
  );
}
