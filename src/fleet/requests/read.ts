import { ChatgateError } from "../../chat/errors.ts";
import { parseJson, readJson } from "../../chat/json.ts";
import { REQUEST_LIMITS } from "../../chat/limits.ts";
import { requestProblem, type ChatRequest } from "../../chat/request.ts";
import { isJsonArray, isJsonObject, type Json, type JsonObject } from "../../jinja/json.ts";
import { tooLarge, within } from "../files.ts";
import { parseYaml, yamlValue } from "../yaml.ts";
import { linesOf } from "./lines.ts";
import { slipsInJson, slipsInMessages, slipsInYaml } from "./slips.ts";
import { dataFiles, nameOf } from "./data-files.ts";
import { isTable, isYamlFile, openFile, rowsOf, type OpenFile } from "./rows.ts";
import { isMessage } from "../../conversation/shapes/envelopes.ts";
import { readShape } from "../../conversation/shapes/shapes.ts";
import { EDITION } from "../../edition.ts";

import { basename } from "node:path";

const SHAPES_SINCE = 2;

/** One request as it was written, or why its line cannot be read. `place` is like `log.jsonl:7`. */
export type Entry = { readonly place: string } & (Written | { readonly error: ChatgateError });

export interface Written {
  /** In OpenAI's shape. Of a preference, the preferred side. */
  readonly written: JsonObject;
  /** Where it was stored in another shape. */
  readonly converted?: Converted | undefined;
  /** Why a row with `messages` could not be converted, and so is taken as it stands. */
  readonly unshaped?: string;
  /** Slips in the text that it was read from. Finding them takes a second reading. */
  readonly textSlips?: () => string[];
}

export interface Converted {
  /** As a server is sent it. */
  readonly body: JsonObject;
  /** The first edition knew one shape, and read whatever had `messages` as that. */
  readonly unconverted: JsonObject | undefined;
}

/** Reads a JSON, JSON Lines, YAML or table file, a folder of them, or standard input for `-`. JSON Lines are streamed. */
export async function* readEntries(source: string, path?: string): AsyncGenerator<Entry> {
  for (const file of await dataFiles([source])) {
    const opened = await openFile(file);
    yield* isTable(opened) ? rowEntries(opened, path) : textEntries(opened, path);
  }
}

/** The requests of the row that an audit gives this number, in the first file that has one. */
export async function* readRow(source: string, row: number, path?: string): AsyncGenerator<Entry> {
  for (const file of await dataFiles([source]))
    for await (const rows of rowsOf(await openFile(file))) {
      const found = rows.find(({ number }) => number === row);
      if (found) return yield* entriesAt(`${nameOf(file)}:${row}`, found.read, path);
    }
}

/** As `readEntries`, but no row, however damaged, ends the reading. */
async function* rowEntries(opened: OpenFile, path?: string, name = nameOf(opened.file)): AsyncGenerator<Entry> {
  for await (const rows of rowsOf(opened))
    for (const { number, read } of rows) yield* entriesAt(`${name}:${number}`, read, path);
}

async function* textEntries({ file, bytes }: OpenFile, path: string | undefined): AsyncGenerator<Entry> {
  const name = nameOf(file);
  const isYaml = isYamlFile(file);
  const namedAsLines = /\.(?:jsonl|ndjson)(?:\.gz)?$/i.test(file);
  let isLines: boolean | undefined;
  let whole = "";
  let count = 0;

  for await (const { number, text } of linesOf(bytes, name)) {
    const blank = text.trim() === "";
    // A lone bracket opens one pretty-printed value, whatever the file is called.
    if (!blank) isLines ??= namedAsLines ? !/^\s*[[{]\s*$/.test(text) : !isYaml && typeof readJson(text) === "object";
    if (!isLines) whole += `${text}\n`;
    else if (!blank) {
      count++;
      for (const entry of entriesAt(`${name}:${number}`, () => parseJson(text), path))
        yield { ...entry, textSlips: () => slipsInJson(text) };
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
  for (const [index, written] of within(name, () => values.flatMap((value) => requestsIn(value, path))).entries())
    yield { place: name, ...written, ...(index === 0 && { textSlips }) };
}

export function slipsOf({ written, unshaped, textSlips }: Written): string[] {
  return [...(unshaped === undefined ? [] : [unshaped]), ...(textSlips?.() ?? []), ...slipsInMessages(written)];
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

/** Every request of a log, and the cause for each row that holds none. A log with no request at all is an error. */
export async function readSession(
  source: string,
  recipient: Recipient,
): Promise<{ requests: ChatRequest[]; unreadable: string[] }> {
  const session = { requests: [] as ChatRequest[], unreadable: [] as string[] };
  for (const file of await dataFiles([source])) {
    for await (const entry of rowEntries(await openFile(file), undefined, basename(file))) {
      const request = "error" in entry ? undefined : readingFor(entry, recipient);
      const problem = requestProblem(request);
      if (problem === undefined) session.requests.push(request as ChatRequest);
      else session.unreadable.push("error" in entry ? entry.error.message : `${entry.place}: ${problem}`);
    }
  }
  if (session.requests.length > 0) return session;
  throw new ChatgateError(
    session.unreadable[0] ?? `${nameOf(source)} is empty; it should hold a request with "messages"`,
  );
}

export function entriesAt(place: string, read: () => Json, path?: string): Entry[] {
  try {
    return within(place, () => requestsIn(read(), path)).map((written) => ({ place, ...written }));
  } catch (error) {
    if (error instanceof ChatgateError) return [{ place, error }];
    throw error;
  }
}

/** Takes a row of any shape, or a list of them. */
function requestsIn(value: Json, path: string | undefined): Written[] {
  if (isJsonArray(value) && value.length > 0 && !value.some(isMessage))
    return value.flatMap((row) => requestsIn(row, path));
  const unconverted = path === undefined ? withMessages(value) : undefined;
  // What is wrong with a request that has `messages` is for its checks to name.
  if (unconverted && !isListOfObjects(unconverted["messages"])) return [{ written: unconverted }];
  try {
    return shapedIn(value, path, unconverted);
  } catch (error) {
    if (!unconverted || !isJsonArray(unconverted["messages"]) || !(error instanceof ChatgateError)) throw error;
    // The first edition took this, so it is no error now.
    return [{ written: unconverted, unshaped: error.message }];
  }
}

function shapedIn(value: Json, path: string | undefined, unconverted: JsonObject | undefined): Written[] {
  const { shape, requests } = readShape(value, { path });
  if (shape === "openai" && requests.every((request) => affectsPromptAlike(request, unconverted)))
    return requests.map((written) => ({ written }));
  const bodies = readShape(value, { path, served: true }).requests;
  return requests
    .slice(0, shape === "preference" ? 1 : undefined)
    .map((written, index) => ({ written, converted: { body: bodies[index] ?? written, unconverted } }));
}

/** An envelope, such as LiteLLM's, may keep the tools where the first edition did not look. */
const affectsPromptAlike = (request: JsonObject, unconverted: JsonObject | undefined): boolean =>
  !unconverted || ["tools", "chat_template_kwargs"].every((key) => request[key] === unconverted[key]);

/** Or what may be the JSON text of one. */
function isListOfObjects(value: Json | undefined): boolean {
  const isObject = (item: Json): boolean => isJsonObject(item) || (typeof item === "string" && item.startsWith("{"));
  return isJsonArray(value) ? value.every(isObject) : typeof value === "string";
}

function withMessages(value: Json): JsonObject | undefined {
  if (isJsonArray(value))
    return value.some((item) => isJsonObject(item) && "role" in item) ? { messages: value } : undefined;
  const record = isJsonObject(value) ? value : {};
  if ("messages" in record) return record["call_type"] == null || isJsonArray(record["messages"]) ? record : undefined;
  const { request, body, ...around } = record;
  const wrapped = request ?? body;
  return isJsonObject(wrapped) && "messages" in wrapped ? { ...around, ...wrapped } : undefined;
}

export interface Recipient {
  readonly served: boolean;
  readonly edition?: number;
}

/** The request that a model is given. A fleet keeps the reading that it was recorded with. */
export function readingFor(
  { written, converted }: Pick<Written, "written" | "converted">,
  { served, edition = EDITION }: Recipient,
): JsonObject {
  return (
    (edition < SHAPES_SINCE ? converted?.unconverted : undefined) ?? (served ? converted?.body : undefined) ?? written
  );
}
