// The parsers that a model's own `response_template` describes.
import { timeLimited } from "../../../model/time-limit.ts";
import { readJson } from "../../../chat/json.ts";
import { isJsonObject, type Json } from "../../../jinja/json.ts";
import { callObject, typedBySchema } from "../call-syntax.ts";
import { OWN_NAMES } from "../names.ts";
import type { ReasoningParser } from "../reasoning-parsers.ts";
import type { CallReader, ReasoningReader, Reply } from "../reply.ts";
import type { ToolParser } from "../tool-parsers.ts";
import { afterAnchor, stretchesOf, type Stretch } from "./regions.ts";
import { RESPONSE_TEMPLATE, type Region, type ResponseTemplate } from "./schema.ts";
import { valueOf } from "./values.ts";

/** Each is a parser, or why vLLM does not start with it. */
export interface OwnParsers {
  readonly tool: ToolParser | string;
  readonly reasoning: ReasoningParser | string;
}

export function ownParsers(given: Json): OwnParsers {
  const { data: template, error } = RESPONSE_TEMPLATE.safeParse(given);
  if (!template) {
    const [{ path, message } = { path: [], message: "" }] = error.issues;
    const reason = `vLLM cannot serve with the response_template, at ${path.join(".") || "its top"}: ${message}`;
    return { tool: reason, reasoning: reason };
  }
  const { thinking, tool_calls: calls } = template.fields;
  const [open, close] = [thinking?.open?.[0], thinking?.close?.[0]];
  const format = open !== undefined && close !== undefined && { format: { open, close } };
  return {
    tool: calls
      ? { ...OWN_NAMES, read: timeLimited(typedBySchema(callReader(template, calls)), []) }
      : "the response_template has no tool_calls field",
    reasoning: thinking
      ? { ...OWN_NAMES, ...format, read: timeLimited(reasoningReader(template), { reasoning: "", content: "" }) }
      : "the response_template has no thinking field",
  };
}

function read(template: ResponseTemplate, { prompt = "", text }: Pick<Reply, "text"> & Partial<Reply>): Stretch[] {
  return stretchesOf(template, afterAnchor(template, prompt) + text);
}

function callReader(template: ResponseTemplate, region: Region): CallReader {
  return (reply) =>
    read(template, reply)
      .filter(({ field }) => field === "tool_calls")
      .flatMap(({ text, groups }) => valueOf(region, text, groups))
      .flatMap((call) => (isJsonObject(call) ? callObject(call["function"]) : []))
      .filter((call) => typeof call.name === "string" && call.arguments !== undefined)
      .map(({ name, arguments: values }) => ({
        name,
        arguments: typeof values === "string" ? readJson(values) : values,
      }));
}

function reasoningReader(template: ResponseTemplate): ReasoningReader {
  return (reply) => {
    const stretches = read(template, reply);
    const textOf = (...fields: string[]): string =>
      stretches.flatMap(({ field, text }) => (fields.includes(field) ? [text] : [])).join("");
    const names = stretches.flatMap(({ groups }) => Object.values(groups)).join("");
    return { reasoning: textOf("thinking"), content: textOf("content", "tool_calls") + names };
  };
}
