import { readJson } from "../../chat/json.ts";
import { isJsonObject } from "../../jinja/json.ts";
import { readBareKeyJson, readLeadingJson, readPython } from "./literals.ts";
import type { TOOL_PARSER_NAMES } from "./names.ts";

export interface ParsedCall {
  readonly name: unknown;
  readonly arguments: unknown;
}

/** The type that the tool's schema gives a parameter. Formats that print values bare need it. */
export type TypeOf = (parameter: string) => string | undefined;
export type ToolFormat = (reply: string, typeOf: TypeOf) => ParsedCall[];

/** The text between each `open` and the `close` after it. */
function between(text: string, open: string, close: string): string[] {
  const opened = text.split(open).slice(1);
  return opened.filter((piece) => piece.includes(close)).map((piece) => piece.slice(0, piece.indexOf(close)));
}

function callObject(value: unknown, argumentKeys = ["arguments"]): ParsedCall[] {
  if (!isJsonObject(value)) return [];
  return [{ name: value["name"], arguments: argumentKeys.map((key) => value[key]).find((found) => found != null) }];
}

function callList(value: unknown): ParsedCall[] {
  return Array.isArray(value) ? value.flatMap((item) => callObject(item)) : [];
}

/** A call from each block that `pattern` splits into a name and a body. */
function namedCalls(blocks: readonly string[], pattern: RegExp, read: (body: string) => unknown): ParsedCall[] {
  return blocks.flatMap((block) => {
    const [, name, body = ""] = pattern.exec(block) ?? [];
    return name === undefined ? [] : [{ name: name.trim(), arguments: read(body) }];
  });
}

/** Arguments from each key and bare value that `pattern` finds. */
function typedArguments(body: string, pattern: RegExp, typeOf: TypeOf): unknown {
  const entries = [...body.matchAll(pattern)].map(([, key = "", value = ""]): [string, unknown] => [
    key,
    typeOf(key) === "string" ? value : (readJson(value) ?? readPython(value) ?? value),
  ]);
  return Object.fromEntries(entries);
}

const taggedBlocks = (reply: string): string[] => between(reply, "<tool_call>", "</tool_call>");

function sectionBlocks(reply: string): string[] {
  return between(reply, "<｜tool▁calls▁begin｜>", "<｜tool▁calls▁end｜>").flatMap((section) =>
    between(section, "<｜tool▁call▁begin｜>", "<｜tool▁call▁end｜>"),
  );
}

function keyValueCalls(namePattern: RegExp): ToolFormat {
  const pair = /<arg_key>(.*?)<\/arg_key>\s*<arg_value>(.*?)<\/arg_value>/gs;
  return (reply, typeOf) => namedCalls(taggedBlocks(reply), namePattern, (body) => typedArguments(body, pair, typeOf));
}

function separatedObjects(text: string): ParsedCall[] {
  const { value, rest } = readLeadingJson(text);
  const calls = callObject(value, ["parameters", "arguments"]);
  const next = rest.trimStart();
  return calls.length > 0 && next.startsWith(";") ? [...calls, ...separatedObjects(next.slice(1))] : calls;
}

export const TOOL_FORMATS: Record<keyof typeof TOOL_PARSER_NAMES, ToolFormat> = {
  hermes: (reply) => taggedBlocks(reply).flatMap((block) => callObject(readJson(block))),

  bareJson: (reply) => separatedObjects(reply.replace(/^\s*<\|python_tag\|>/, "")),

  mistral(reply) {
    const blocks = reply.split("[TOOL_CALLS]").slice(1);
    const leading = (text: string): unknown => readLeadingJson(text).value;
    // The server makes the id, so one that only the history shows is no part of the format.
    const named = namedCalls(blocks, /^([^[]+)(?:\[CALL_ID\][^[]*)?\[ARGS\](.*)/s, leading);
    return named.length > 0 ? named : callList(leading(blocks[0] ?? ""));
  },

  functionTags(reply, typeOf) {
    const parameter = /<parameter=([^>]+)>\n?(.*?)\n?<\/parameter>/gs;
    const functions = taggedBlocks(reply).flatMap((block) => between(block, "<function=", "</function>"));
    return namedCalls(functions, /^([^>]+)>(.*)/s, (body) => typedArguments(body, parameter, typeOf));
  },

  pythonic: (reply) => callList(readPython(/^\s*\[\s*[\w.]+\(.*\)\s*\]/s.exec(reply)?.[0] ?? "")),

  fencedSection: (reply) =>
    namedCalls(sectionBlocks(reply), /^function<｜tool▁sep｜>(.+?)\n```json\n(.*)\n```$/s, readJson),

  plainSection: (reply) => namedCalls(sectionBlocks(reply), /^(.+?)<｜tool▁sep｜>(.*)/s, readJson),

  keyValueLines: keyValueCalls(/^([^\n<]+)\n(.*)/s),

  keyValueTags: keyValueCalls(/^([^\n<]+)(.*)/s),

  channels(reply) {
    const messages = reply.split("<|start|>").filter((message) => message.includes("<|channel|>commentary"));
    return namedCalls(messages, /to=functions\.([^\s<]+).*?<\|message\|>(.*?)<\|call\|>/s, readJson);
  },

  numberedSection(reply) {
    const blocks = between(reply, "<|tool_calls_section_begin|>", "<|tool_calls_section_end|>").flatMap((section) =>
      between(section, "<|tool_call_begin|>", "<|tool_call_end|>"),
    );
    return namedCalls(blocks, /^\s*functions\.([^:]+):\d+\s*<\|tool_call_argument_begin\|>(.*)/s, readJson);
  },

  bareKeys(reply) {
    const blocks = between(reply, "<|tool_call>", "<tool_call|>");
    return namedCalls(blocks, /^call:([^{]+)(.*)/s, (body) => readBareKeyJson(body, '<|"|>'));
  },
};
