// Lengthens the lists of a request other than its conversation. New items are like the old, so they add no feature.
import type { ChatRequest } from "../chat/request.ts";
import { isJsonArray, isJsonObject, type Json, type JsonObject, type JsonPath } from "../jinja/json.ts";
import { callId } from "../conversation/builders.ts";
import { valueAt, withValue } from "../conversation/paths.ts";
import type { Move } from "./lead.ts";
import type { Run } from "./runner.ts";

interface List {
  /** Such as `a message has 4 tool calls`. */
  readonly owner: string;
  readonly noun: string;
  pathIn(request: ChatRequest): JsonPath | undefined;
  grown(request: ChatRequest, path: JsonPath, numbers: readonly number[]): ChatRequest;
}

const MOST_ITEMS = 300;

function lastWith({ messages }: ChatRequest, key: string): JsonPath | undefined {
  const index = messages.findLastIndex((message) => isJsonArray(message[key]));
  return index === -1 ? undefined : ["messages", index, key];
}

export function argumentsPath(request: ChatRequest): JsonPath | undefined {
  return lastWith(request, "tool_calls")?.concat(0, "function", "arguments");
}

export function propertiesPath({ tools }: ChatRequest): JsonPath | undefined {
  return tools ? ["tools", 0, "function", "parameters", "properties"] : undefined;
}

function itemsAt(request: ChatRequest, path: JsonPath): readonly Json[] {
  const value = valueAt(request, path);
  if (isJsonArray(value)) return value;
  return isJsonObject(value) ? Object.keys(value) : [];
}

const objectOf = (value: Json | undefined): JsonObject => (isJsonObject(value) ? value : {});

function appended(request: ChatRequest, path: JsonPath, items: readonly Json[]): ChatRequest {
  return withValue(request, path, [...itemsAt(request, path), ...items]);
}

const withCopies: List["grown"] = (request, path, numbers) =>
  appended(
    request,
    path,
    numbers.map(() => itemsAt(request, path).at(-1) ?? null),
  );

const withTools: List["grown"] = (request, path, numbers) => {
  const tool = objectOf(itemsAt(request, path)[0]);
  const named = (name: string): Json =>
    "function" in tool ? { ...tool, function: { ...objectOf(tool["function"]), name } } : { ...tool, name };
  return appended(
    request,
    path,
    numbers.map((number) => named(`tool_${number}`)),
  );
};

/** Each new call is answered, if the first one was. */
const withCalls: List["grown"] = (request, path, numbers) => {
  const call = objectOf(itemsAt(request, path)[0]);
  const ids = numbers.map(callId);
  const changed = appended(
    request,
    path,
    ids.map((id) => ({ ...call, id })),
  );
  const next = Number(path[1]) + 1;
  const result = request.messages[next];
  if (result?.["role"] !== "tool") return changed;
  const results = ids.map((id) => ({ ...result, tool_call_id: id }));
  return { ...changed, messages: changed.messages.toSpliced(next + 1, 0, ...results) };
};

const keyOf = (number: number): string => `item_${number}`;

const withKeys: List["grown"] = (request, path, numbers) => {
  const dict = objectOf(valueAt(request, path));
  const [value] = Object.values(dict);
  return withValue(request, path, { ...dict, ...Object.fromEntries(numbers.map((number) => [keyOf(number), value])) });
};

const withParameters: List["grown"] = (request, path, numbers) =>
  appended(withKeys(request, path, numbers), path.with(-1, "required"), numbers.map(keyOf));

const LISTS: readonly List[] = [
  { owner: "the request", noun: "tool", pathIn: () => ["tools"], grown: withTools },
  { owner: "a message", noun: "tool call", pathIn: (request) => lastWith(request, "tool_calls"), grown: withCalls },
  { owner: "a tool", noun: "parameter", pathIn: propertiesPath, grown: withParameters },
  { owner: "a tool call", noun: "argument", pathIn: argumentsPath, grown: withKeys },
  { owner: "the request", noun: "document", pathIn: () => ["documents"], grown: withCopies },
  { owner: "a message", noun: "part", pathIn: (request) => lastWith(request, "content"), grown: withCopies },
];

/** Each list with `extra` more items. An empty one stays empty, since its first item switches a feature on. */
export function* listMoves({ trial }: Run, extra: number): Iterable<Move> {
  const { request } = trial;
  for (const list of extra > 0 ? LISTS : []) {
    const path = list.pathIn(request);
    const size = path ? itemsAt(request, path).length : 0;
    if (!path || size === 0 || size + extra > MOST_ITEMS) continue;
    const numbers = Array.from({ length: extra }, (_, index) => size + index + 1);
    const describe = (count: number): string => `${list.owner} has ${count} ${list.noun}${count === 1 ? "" : "s"}`;
    yield {
      trial: { ...trial, request: list.grown(request, path, numbers) },
      source: "count",
      after: describe(size + extra),
      before: describe(size),
    };
  }
}
