// A tool call that a server's parser left in the visible text. It may be cut short, so openings are enough.
import { functionOf } from "../../conversation/messages.ts";
import type { ChatRequest } from "../../chat/request.ts";
import { TOOL_FORMATS } from "../../servers/parsers/tool-formats.ts";
import { anyOfPattern } from "../../jinja/text/pattern.ts";

/** Syntax that marks a call, whatever it names. */
const CALL_SYNTAX = [
  /["']name["']\s*:\s*["'][^"']*["']\s*,\s*["'](?:arguments|parameters)["']\s*:/,
  /["'](?:tool_calls?|function_call)["']\s*:\s*[[{]/,
  /<function(?:=|\s+name\s*=)/,
  /<[^\s<>]{0,20}invoke\s+name\s*=/,
  /<[^\s<>]{0,20}(?:tool|function)[_▁]?(?:call|use|code)[^\s<>]{0,20}>/i,
  /\[TOOL_(?:CALLS?|REQUEST)\]|<\|(?:python_tag|START_ACTION|action_start)\|>|✿FUNCTION✿|\bfunctools\[/,
  /\bto=functions\.|```tool_(?:code|call)/,
];

/** What makes an offered tool's name a call of it, and not a mention in prose. */
function callsOf(tool: string): RegExp[] {
  const name = String.raw`(?:functions\.)?${anyOfPattern([tool])}`;
  return [
    String.raw`["']?\b(?:name|tool|tool_name|function|function_name|action|recipient_name)\\?["']\s*:\s*\\?["']${name}\\?["']`,
    String.raw`(?<!\w)${name}\(\s*(?:\w+\s*[=:]|["'{\d])`,
    String.raw`(?<!\w)${name}(?::\d+|\[ARGS\]|["']\s*:)?\s*(?:${"```"}\w*\s*)?\{`,
    String.raw`<${name}[\s/>]|>\s*${name}\s*</(?:\w+_)?name>`,
    String.raw`^Action:\s*${name}\s*$`,
  ].map((source) => new RegExp(source, "m"));
}

export function holdsCall(content: string, { tools }: ChatRequest): boolean {
  if (!tools?.length) return false;
  const names = tools.map((tool) => functionOf(tool)["name"]);
  const named = names.flatMap((name) => (typeof name === "string" && name !== "" ? callsOf(name) : []));
  if ([...CALL_SYNTAX, ...named].some((pattern) => pattern.test(content))) return true;
  const parsed = Object.values(TOOL_FORMATS).flatMap((format) => format({ text: content, tools: [] }));
  return parsed.some((call) => typeof call.name === "string" && call.arguments !== undefined);
}
