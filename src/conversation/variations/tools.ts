// Conversations for a template's tool path. The built-in ones hold a few short, sorted, lower-case ASCII values.
import { stringifyJson } from "../../chat/json.ts";
import type { ChatRequest } from "../../chat/request.ts";
import { assistant, callId, objectSchema, reasoningFields, toolCall, toolDefinition, toolResult } from "../builders.ts";
import type { Case } from "../case.ts";
import { mapCalls } from "../messages.ts";
import { Float, isJsonObject, type Json, type JsonObject } from "../../jinja/json.ts";
import { AWKWARD_TEXT, generated, typed } from "./text.ts";
import { QUESTION } from "../samples.ts";

/** One tool, a call of it and the result. What is left out is plain, so that one refusal hides nothing else. */
interface ToolUse {
  readonly id?: string;
  readonly name?: string;
  readonly description?: string;
  readonly properties?: JsonObject;
  readonly args?: Json;
  readonly reasoning?: string;
  readonly result?: Json;
}

const NAME = "track_order";

const idOf = ({ id }: ToolUse, index: number): string => id ?? callId(index + 1);

function toolOf({ name = NAME, description = "Find an order.", properties }: ToolUse): JsonObject {
  return toolDefinition(name, description, objectSchema(properties ?? { order: typed("string") }));
}

/** One assistant turn with every call, then the results. */
function roundOf(uses: readonly ToolUse[]): JsonObject[] {
  const reasoning = uses[0]?.reasoning;
  const calls = uses.map((use, index) =>
    toolCall(idOf(use, index), use.name ?? NAME, use.args ?? { order: `A${index + 17}` }),
  );
  const thought = reasoning === undefined ? {} : reasoningFields(reasoning);
  return [
    assistant("", { ...thought, tool_calls: calls }),
    ...uses.map((use, index) => toolResult(idOf(use, index), use.name ?? NAME, use.result ?? `Depot ${index + 1}`)),
  ];
}

function requestOf(turns: readonly JsonObject[], tools: readonly ToolUse[]): ChatRequest {
  return { messages: [QUESTION, ...turns], tools: tools.map(toolOf), add_generation_prompt: true };
}

const using = (use: ToolUse): ChatRequest => requestOf(roundOf([use]), [use]);

/** Keys are out of order at each level, and in another order again when case is ignored. */
const NESTED_VALUES: JsonObject = {
  zone: AWKWARD_TEXT,
  Größe: { width: new Float(2), Height: -1.23456789, depth: { z: "é", a: "" } },
  boxes: [{ weight: 12_345_678, label: "Ящик" }, { weight: 0 }],
  tags: ["b", "A", "b", " ü "],
  insured: false,
  Express: true,
};
const NESTED_SCHEMA: JsonObject = {
  zone: typed("string", { description: AWKWARD_TEXT, enum: ["Süd", "north", "East"], default: "Süd" }),
  Größe: typed("object", {
    properties: { width: typed("number"), Height: typed("number", { description: AWKWARD_TEXT }) },
    required: ["width", "Height"],
  }),
  boxes: typed("array", {
    items: typed("object", { properties: { weight: typed("integer"), label: typed("string", { enum: ["Ящик"] }) } }),
  }),
};

const AWKWARD_USES: Readonly<Record<string, ToolUse>> = {
  "mixed-case-name": { name: "Shop.trackOrder-V2_byID", id: "CaLL0aB9z" },
  "awkward-name": { name: " Größe prüfen " },
  "long-id": { id: "call_9fQ2-Lm7xT4bZ81kPw0RsVd3" },
  "awkward-description": { description: AWKWARD_TEXT },
  "nested-schema": { properties: NESTED_SCHEMA },
  "nested-arguments": { args: NESTED_VALUES },
  "empty-values": { args: { order: null, note: "", tags: [], box: {} } },
  "no-arguments": { properties: {}, args: {} },
  "string-arguments": { args: ` ${stringifyJson(NESTED_VALUES)}\n` },
  "awkward-reasoning": { reasoning: `\n${AWKWARD_TEXT}` },
  "object-result": { result: NESTED_VALUES },
};

const UNSORTED: readonly ToolUse[] = ["track_order", "Weigh", "cancel", "track_order"].map((name) => ({ name }));

/** Many templates also take a tool or a call without its `function` wrapper. */
function unwrapped(request: ChatRequest): ChatRequest {
  const inner = (each: JsonObject): JsonObject =>
    isJsonObject(each["function"]) ? { id: each["id"], ...each["function"] } : each;
  return { ...mapCalls(request, inner), tools: request.tools?.map(inner) ?? null };
}

export const AWKWARD_TOOL_CASES: readonly Case[] = [
  ...Object.entries(AWKWARD_USES).flatMap(([name, use]) => [
    generated(`tool-${name}`, using(use)),
    generated(`unwrapped-tool-${name}`, unwrapped(using(use))),
  ]),
  generated("unsorted-tools", requestOf([], UNSORTED.slice(0, -1))),
  generated("unsorted-calls", requestOf(roundOf(UNSORTED), UNSORTED.slice(0, -1))),
];

/** `text` in each place of a tool's use that holds free text, and then as its name and a key. */
export function toolsHolding(suffix: string, text: string): Case[] {
  const properties = { order: typed("string", { description: text }) };
  const uses: ToolUse[] = [
    { description: text, properties, args: { order: text }, reasoning: text },
    { args: stringifyJson({ order: text }) },
    { name: text, properties: { [text]: typed("string") }, args: { [text]: "A17" } },
  ];
  return uses.map((use) => generated(`tool-${suffix}`, using(use)));
}

/** `count` of each thing that a tool path loops over. */
export function toolsCounting(count: number): Case[] {
  const names = Array.from({ length: count }, (_, index) => `item_${index + 1}`);
  const keyed = (value: Json): JsonObject => Object.fromEntries(names.map((name) => [name, value]));
  const tools = names.map((name) => ({ name }));
  const calls = names.map((): ToolUse => ({}));
  const rounds = calls.flatMap((use, index) => roundOf([{ id: idOf(use, index) }]));
  const listed = { properties: { order: typed("string", { enum: names }) }, args: { order: names } };
  return [
    generated(`${count}-tools`, requestOf([], tools)),
    generated(`${count}-calls`, requestOf(roundOf(calls), [{}])),
    generated(`${count}-tool-rounds`, requestOf(rounds, [{}])),
    generated(`${count}-arguments`, using({ properties: keyed(typed("string")), args: keyed("A17") })),
    generated(`${count}-values`, using(listed)),
  ];
}
