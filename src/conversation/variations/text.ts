// The built-in cases, varied to tell two templates apart.
import type { ChatRequest } from "../../chat/request.ts";
import { BUILT_IN_CASES } from "../built-in-cases.ts";
import type { Case } from "../case.ts";
import { mapMessages, withTextParts } from "../messages.ts";
import type { JsonObject } from "../../jinja/json.ts";
import { described } from "../builders.ts";

/** Filters and tokenizers that agree on plain English differ on text like this. */
export const AWKWARD_TEXT = [
  " \tMixed CASE, \"double\" and 'single' quotes, it's, I'LL, <b>&amp;</b> {a: [1]} C:\\dir a_b-c",
  "1234567 3.14159 2026-03-05,   three spaces\r\n\n\n    indented\u00a0line",
  "cafe\u0301 caf\u00e9 \ufb01 \uff21 Straße İ Ελλάδα Қазақ العربية हिन्दी ไทย 你好 こんにちは 한국어 👩‍💻 \n",
].join("\n");

export const generated = (name: string, request: ChatRequest, now?: string): Case => ({
  name,
  kind: "generated",
  request,
  now,
});

export function fromBuiltIn(
  suffix: string,
  names: readonly string[],
  edit: (request: ChatRequest) => ChatRequest,
): Case[] {
  const cases = BUILT_IN_CASES.filter(({ name }) => names.includes(name));
  return cases.map(({ name, request }) => generated(`${name}-${suffix}`, edit(request)));
}

/** Built-in cases with each string of content rewritten. */
export function rewritten(suffix: string, names: readonly string[], rewrite: (content: string) => string): Case[] {
  return fromBuiltIn(suffix, names, (request) =>
    mapMessages(request, (message) => {
      const { content } = message;
      return typeof content === "string" && content !== "" ? { ...message, content: rewrite(content) } : message;
    }),
  );
}

const EVERY_ROLE = ["multi_turn", "tool_then_user", "tools_offered"];

export const typed = (type: string, more?: JsonObject): JsonObject => described(type, `Any ${type}.`, more);

/** A tool with every common shape of parameter. `extra` is added at each level of its schema. */
export function withRichTool(suffix: string, extra: JsonObject = {}): Case[] {
  const schema = (type: string, more?: JsonObject): JsonObject => ({ ...extra, ...typed(type, more) });
  const box = schema("object", {
    properties: { width: schema("number"), label: schema("string") },
    required: ["width"],
  });
  const properties = {
    order: schema("string"),
    speed: schema("string", { enum: ["slow", "fast"], default: "slow" }),
    count: schema("integer", { minimum: 1, nullable: true }),
    insured: schema("boolean"),
    tags: schema("array", { items: schema("string") }),
    boxes: schema("array", { items: box }),
    largest: box,
    day: { ...extra, description: "A name or a number.", oneOf: [schema("string"), schema("integer")] },
  };
  const parameters = schema("object", { properties, required: ["order"] });
  const tools = [
    { type: "function", function: { ...extra, name: "track_order", description: "Find an order.", parameters } },
  ];
  return fromBuiltIn(suffix, ["tool_result"], (request) => ({ ...request, tools }));
}

/** The same conversation with each string of content as a list of text parts. */
export function asParts({ name, request, now }: Case): Case {
  return generated(`${name}-as-parts`, withTextParts(request), now);
}

const AWKWARD_CASES = rewritten("awkward-text", EVERY_ROLE, (content) => AWKWARD_TEXT + content + AWKWARD_TEXT);

/** An edit inside `{{ }}` adds no branch to aim for. */
export const VARIED_CASES: readonly Case[] = [
  ...withRichTool("rich-schema"),
  ...AWKWARD_CASES,
  ...AWKWARD_CASES.map(asParts),
  ...fromBuiltIn("awkward-documents", ["plain"], (request) => ({
    ...request,
    documents: [
      { title: "Zürich depot", text: AWKWARD_TEXT },
      { title: "a FAQ", text: "Two days." },
    ],
  })),
  ...fromBuiltIn("empty-fields", ["multi_turn", "closed_turn"], (request) =>
    mapMessages(request, (message) =>
      message["role"] === "assistant" ? { ...message, reasoning_content: "", tool_calls: [] } : message,
    ),
  ),
  ...rewritten("long-text", EVERY_ROLE, (content) => `${content} `.repeat(600)),
  ...fromBuiltIn("blank-text", ["multi_turn", "reasoning_history", "reasoning_before_call"], (request) =>
    mapMessages(request, (message) => {
      const texts = Object.keys(message).filter((key) => key !== "role" && typeof message[key] === "string");
      return { ...message, ...Object.fromEntries(texts.map((key) => [key, " "])) };
    }),
  ),
];
