import { readJson } from "../../chat/json.ts";
import { isJsonArray, isJsonObject } from "../../jinja/json.ts";
import {
  after,
  between,
  callList,
  callObject,
  jsonLists,
  jsonObjects,
  leadingJson,
  named,
  pairs,
  pythonLists,
  typedBySchema,
  within,
  type Blocks,
} from "./call-syntax.ts";
import { readBareKeyJson, readLeadingJson, readPython } from "./literals.ts";
import type { CallReader, ParsedCall } from "./reply.ts";
import { readLooseJson } from "./schema-types.ts";

const TAGGED = between("<tool_call>", "</tool_call>");
const SECTION = within(after("<｜tool▁calls▁begin｜>"), between("<｜tool▁call▁begin｜>", "<｜tool▁call▁end｜>"));
const NUMBERED_SECTION = within(
  between("<|tool_calls_section_begin|>", "<|tool_calls_section_end|>"),
  between("<|tool_call_begin|>", "<|tool_call_end|>"),
);
const EITHER_KEY = { arguments: ["parameters", "arguments"] };
const KEY_AND_VALUE = pairs(/<arg_key>(.*?)<\/arg_key>\s*<arg_value>(.*?)<\/arg_value>/gs);

const jsonOrPython = (text: string): unknown => readLooseJson(text) ?? readPython(text);
const matching =
  (pattern: RegExp): Blocks =>
  (text) =>
    pattern.exec(text)?.slice(1) ?? [];

function taggedObjects(blocks: Blocks): CallReader {
  return ({ text }) => blocks(text).flatMap((block) => callObject(readJson(block)));
}

function separatedObjects(text: string): ParsedCall[] {
  const { value, rest } = readLeadingJson(text);
  const calls = callObject(value, EITHER_KEY);
  return calls.length > 0 ? [...calls, ...separatedObjects(rest.replace(/^\s*;/, ""))] : calls;
}

function functionTags(blocks: Blocks): CallReader {
  const parameters = pairs(/<parameter=([^>]+)>\n?(.*?)\n?<\/parameter>/gs);
  return typedBySchema(named(within(blocks, between("<function=", "</function>")), /^([^>]+)>(.*)/s, parameters));
}

/** `<invoke name="f"><parameter name="k">v</parameter></invoke>`, with `prefix` before each tag's name. */
function invocations(blocks: Blocks, prefix: string, read?: (text: string) => unknown): CallReader {
  const parameter = new RegExp(`<${prefix}parameter name="([^"]+)"[^>]*>(.*?)</${prefix}parameter>`, "gs");
  const each = within(blocks, between(`<${prefix}invoke name="`, `</${prefix}invoke>`));
  return typedBySchema(named(each, /^([^"]+)">(.*)/s, pairs(parameter, read)));
}

const markedInvocations = (tag: string): CallReader =>
  invocations(between(`<｜DSML｜${tag}>`, `</｜DSML｜${tag}>`), "｜DSML｜");

/** The ways in which models write calls, each read as the parsers for it were seen to read it. */
export const TOOL_FORMATS = {
  taggedJson: taggedObjects(TAGGED),
  longTaggedJson: taggedObjects(between("<longcat_tool_call>", "</longcat_tool_call>")),
  bareJson: ({ text }) => separatedObjects(text.replace(/^\s*<\|python_tag\|>/, "")),
  bareList: jsonLists((text) => [text.replace(/^\s*\[TOOL_CALLS\]/, "")]),
  markedList: jsonLists(matching(/<(?:\|tool_call\||tool_call)>(.*)/s)),
  taggedList: jsonLists(between("<tool_calls>", "</tool_calls>")),
  // The first `]` ends the list, even where it belongs to an argument.
  wordedList: jsonLists(matching(/functools(\[.*?\])/s), EITHER_KEY),
  actionList: jsonLists(between("<|START_ACTION|>", "<|END_ACTION|>"), { ...EITHER_KEY, name: "tool_name" }),
  pluginAction: jsonObjects(matching(/<\|action_start\|><\|plugin\|>(.*)/s), EITHER_KEY),
  functionCall: jsonObjects(matching(/(?:function call<\|role_sep\|>\n|<\|function_call\|>)(.*)/s)),

  keyedList: ({ text }) =>
    after("<|tools_prefix|>")(text)
      .map(leadingJson)
      .filter(isJsonArray)
      .flatMap((list) => list.filter(isJsonObject).flatMap((item) => Object.entries(item)))
      .map(([name, values]) => ({ name, arguments: values })),

  bracketed: (reply) => {
    const blocks = after("[TOOL_CALLS]");
    // All that precedes the arguments is the name, a call's id included.
    const calls = named(blocks, /^([^[].*?)\[ARGS\](.*)/s, leadingJson)(reply);
    const listed = callList(leadingJson(blocks(reply.text)[0] ?? ""));
    return listed.length > 0 ? listed : calls;
  },

  pythonList: pythonLists(matching(/^\s*(\[\s*[\w.]+\(.*\)\s*\])/s)),
  framedPythonList: pythonLists(matching(/^\s*(?:<\|python_start\|>)?(\[\s*[\w.]+\(.*\)\s*\])/s)),
  markedPythonList: pythonLists(between("<|tool_call_start|>", "<|tool_call_end|>")),
  pythonLines: pythonLists((text) =>
    between("<function_calls>", "</function_calls>")(text).map((lines) => `[${lines.trim().split("\n").join()}]`),
  ),

  functionTags: functionTags(TAGGED),
  prefixedFunctionTags: functionTags(between("<seed:tool_call>", "</seed:tool_call>")),
  keyValueTags: typedBySchema(named(TAGGED, /^([^<]+)(.*)/s, KEY_AND_VALUE)),
  keyValueLiterals: typedBySchema(named(TAGGED, /^([^<]+)(.*)/s, KEY_AND_VALUE), jsonOrPython),
  keyValueLines: typedBySchema(named(TAGGED, /^([^\n<]+)\n(.*)/s, KEY_AND_VALUE), jsonOrPython),
  invocations: invocations(between("<minimax:tool_call>", "</minimax:tool_call>"), ""),
  prefixedInvocations: invocations(
    (text) => [text],
    "atem:",
    (value) => readJson(value) ?? value,
  ),
  markedFunctionCalls: markedInvocations("function_calls"),
  markedToolCalls: markedInvocations("tool_calls"),

  fencedSection: named(SECTION, /^function<｜tool▁sep｜>(.+?)\n```json\n(.*)\n```$/s, readJson),
  plainSection: named(SECTION, /^(.+?)<｜tool▁sep｜>(.*)/s, readJson),
  numberedSection: named(
    NUMBERED_SECTION,
    /^\s*(?:functions\.)?([^:]+):\d+\s*<\|tool_call_argument_begin\|>(.*)/s,
    readJson,
  ),

  channels: named(
    (text) => text.split("<|start|>").filter((message) => message.includes("<|channel|>commentary")),
    /to=functions\.([^\s<]+).*?<\|message\|>(.*?)(?:<\|call\|>|$)/s,
    readJson,
  ),

  bareKeys: typedBySchema(
    named(between("<|tool_call>", "<tool_call|>"), /^call:([^{]+)(.*)/s, (body) => readBareKeyJson(body, '<|"|>')),
  ),
} satisfies Record<string, CallReader>;
