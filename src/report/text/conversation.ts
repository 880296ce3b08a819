// A request as a person would read it: a line for each message, and one for what else it sets.
import { stringifyJson } from "../../chat/json.ts";
import type { ChatRequest } from "../../chat/request.ts";
import { isJsonArray, isJsonObject, type Json, type JsonObject } from "../../jinja/json.ts";
import { quote } from "../../jinja/visible.ts";
import { counted, oneLine } from "../wording.ts";
import { COLUMNS, fitted } from "./screen.ts";
import type { Style } from "./style.ts";

const MESSAGES_SHOWN = { short: 5, whole: 12 };
const LONGEST_TEXT = { short: 80, whole: 1000 };
const WIDTH = COLUMNS - 14;

export function conversationLines(
  label: string,
  request: ChatRequest,
  now: string | undefined,
  style: Style,
): string[] {
  const size = style.whole ? "whole" : "short";
  const { messages } = request;
  const left = messages.length - MESSAGES_SHOWN[size];
  const turns = (some: readonly JsonObject[]): string[] => some.map((each) => messageText(each, LONGEST_TEXT[size]));
  const lines = [
    ...(left > 1
      ? [...turns(messages.slice(0, 1)), `… ${counted(left, "more message")} …`, ...turns(messages.slice(left + 1))]
      : turns(messages)),
    ...settingsOf(request, now, style),
  ].map((line) => (style.whole ? oneLine(line) : fitted(oneLine(line), WIDTH)));
  const heading = `${label}:`;
  return [
    ...lines.map((line, index) => `${index === 0 ? style.cyan(heading) : " ".repeat(heading.length)} ${line}`),
    // Never shortened, because it is there to be replayed.
    ...(style.verbose ? [`${style.cyan("As JSON:")} ${oneLine(stringifyJson(request))}`] : []),
  ];
}

function messageText({ role, content, tool_calls: calls, ...others }: JsonObject, longest: number): string {
  const isCalling = isJsonArray(calls) && calls.length > 0;
  const parts = [
    ...(content === undefined || (isCalling && content === "") ? [] : [contentText(content, longest)]),
    ...(isCalling ? [`calls ${calls.map(callText).join(", ")}`] : []),
    ...Object.entries({ ...others, tool_calls: isCalling ? undefined : calls }).flatMap(([key, value]) =>
      value === undefined ? [] : [`${key}=${contentText(value, longest)}`],
    ),
  ];
  return `${typeof role === "string" ? role : stringifyJson(role ?? null)}: ${parts.join(", ")}`;
}

function contentText(content: Json, longest: number): string {
  if (isJsonArray(content)) return `[${content.map((part) => partText(part, longest)).join(", ")}]`;
  if (typeof content !== "string") return stringifyJson(content);
  if (content.length <= longest) return quote(content, longest);
  // What sets a trigger off is as often at the end as at the start.
  const [head, tail] = [content.slice(0, longest / 3), content.slice(-longest / 3)];
  return `${quote(`${head}…${tail}`.toWellFormed(), longest)} (${content.length} characters)`;
}

function partText(part: Json, longest: number): string {
  if (!isJsonObject(part) || typeof part["type"] !== "string") return stringifyJson(part);
  return part["text"] === undefined ? part["type"] : `${part["type"]} ${contentText(part["text"], longest)}`;
}

function functionOf(value: Json): JsonObject {
  if (!isJsonObject(value)) return {};
  return isJsonObject(value["function"]) ? value["function"] : value;
}

function callText(call: Json): string {
  const { name, arguments: given } = functionOf(call);
  return typeof name === "string" ? `${name}(${given === undefined ? "" : stringifyJson(given)})` : stringifyJson(call);
}

function toolText(tool: Json): string {
  const { name, parameters } = functionOf(tool);
  const properties = isJsonObject(parameters) ? parameters["properties"] : undefined;
  const names = isJsonObject(properties) ? Object.keys(properties) : [];
  return typeof name === "string" ? `${name}(${names.join(", ")})` : stringifyJson(tool);
}

function settingsOf(request: ChatRequest, now: string | undefined, { whole }: Style): string[] {
  const { messages, tools, chat_template_kwargs: variables, add_generation_prompt: prompts, ...others } = request;
  const isUsual = prompts === undefined || prompts === (messages.at(-1)?.["role"] !== "assistant");
  const values = { ...variables, ...(!isUsual && { add_generation_prompt: prompts }), ...others };
  const set = [
    ...(now === undefined ? [] : [`the clock at ${now}`]),
    ...Object.entries(values).flatMap(([key, value]) => (value === undefined ? [] : `${key}=${stringifyJson(value)}`)),
  ];
  const offered = tools
    ? [`tools ${tools.map((tool) => (whole ? stringifyJson(tool) : toolText(tool))).join(", ") || "[]"}`]
    : [];
  return set.length + offered.length > 0 ? [`with ${[...set, ...offered].join("; ")}`] : [];
}
