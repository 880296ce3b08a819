// The pieces that the formats of tool calls are made of.
import { isJsonArray, isJsonObject } from "../../jinja/json.ts";
import { readLeadingJson, readPython } from "./literals.ts";
import type { CallReader, ParsedCall } from "./reply.ts";
import { parametersOf, typed, type ValueReader } from "./schema-types.ts";

/** Cuts a reply into the pieces that hold calls. */
export type Blocks = (text: string) => string[];

/** The text between each `open` and the `close` after it. */
export function between(open: string, close: string): Blocks {
  return (text) =>
    after(open)(text)
      .filter((piece) => piece.includes(close))
      .map((piece) => piece.slice(0, piece.indexOf(close)));
}

/** The text from each `open` to the next. */
export function after(open: string): Blocks {
  return (text) => text.split(open).slice(1);
}

export function within(outer: Blocks, inner: Blocks): Blocks {
  return (text) => outer(text).flatMap(inner);
}

export const leadingJson = (text: string): unknown => readLeadingJson(text).value;

interface Keys {
  readonly name?: string;
  readonly arguments?: readonly string[];
}

export function callObject(
  value: unknown,
  { name = "name", arguments: keys = ["arguments"] }: Keys = {},
): ParsedCall[] {
  if (!isJsonObject(value)) return [];
  return [{ name: value[name], arguments: keys.map((key) => value[key]).find((found) => found != null) }];
}

export function callList(value: unknown, keys?: Keys): ParsedCall[] {
  return isJsonArray(value) ? value.flatMap((item) => callObject(item, keys)) : [];
}

/** Each block starts with a call as a JSON object. */
export function jsonObjects(blocks: Blocks, keys?: Keys): CallReader {
  return ({ text }) => blocks(text).flatMap((block) => callObject(leadingJson(block), keys));
}

/** Each block starts with a JSON list of calls. */
export function jsonLists(blocks: Blocks, keys?: Keys): CallReader {
  return ({ text }) => blocks(text).flatMap((block) => callList(leadingJson(block), keys));
}

/** Each block is a Python list of calls. */
export function pythonLists(blocks: Blocks): CallReader {
  return ({ text }) => blocks(text).flatMap((block) => callList(readPython(block)));
}

/** `pattern` splits each block into a name and a body, from which `read` takes the arguments. */
export function named(blocks: Blocks, pattern: RegExp, read: (body: string) => unknown): CallReader {
  return ({ text }) =>
    blocks(text).flatMap((block) => {
      const [, name, body = ""] = pattern.exec(block) ?? [];
      return name === undefined ? [] : [{ name: name.trim(), arguments: read(body) }];
    });
}

/** Arguments from each key and value that `pattern` finds. */
export function pairs(pattern: RegExp, read = (text: string): unknown => text): (body: string) => unknown {
  return (body) =>
    Object.fromEntries([...body.matchAll(pattern)].map(([, key = "", value = ""]) => [key, read(value)]));
}

/** For a format whose values are text until the tool's schema gives them a type. */
export function typedBySchema(reader: CallReader, read?: ValueReader): CallReader {
  return (reply) =>
    reader(reply).map(({ name, arguments: values }) => ({
      name,
      arguments: typed(values, parametersOf(reply.tools, name), read),
    }));
}
