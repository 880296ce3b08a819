// The server decides how to shape messages from trial renders, by which of their values the template touches.
import { attempt } from "../../chat/attempt.ts";
import { callId, objectSchema, toolCall, toolDefinition } from "../../conversation/builders.ts";
import { fieldName } from "../../conversation/paths.ts";
import type { Intercept } from "../../jinja/compile/frame.ts";
import type { Json, JsonObject } from "../../jinja/json.ts";
import type { Template } from "../../jinja/template.ts";
import { Traced } from "../../jinja/text/str.ts";
import type { Value } from "../../jinja/values/value.ts";
import { noteUse, watchingUses, type Use } from "./jinja/uses.ts";
import { asDict, asList, kindOf } from "./jinja/values.ts";

export interface Abilities {
  /** `string` joins parts, `parts` wraps strings, and `either` leaves content as it was sent. */
  readonly content: "string" | "parts" | "either";
  readonly systemRole: boolean;
  readonly objectArguments: boolean;
  /** It renders a tool call, with arguments in one form or the other. */
  readonly calls: boolean;
}

const USER = { role: "user", content: "User message" };
const FIRST_CONTENT = "messages[0].content";
const ARGUMENT = "messages[1].tool_calls[0].function.arguments.arg";
const PARAMETERS = objectSchema({ arg: { type: "string", description: "Arg description" } });
const TOOL = { name: "tool", ...toolDefinition("tool1", "Tool description", PARAMETERS) };

export function abilitiesOf(template: Template): Abilities {
  // The list of tools really holds a null, which is why some templates are taken to refuse strings.
  const plain = trial(template, [{ role: "user", content: "content" }], [null]);
  const system = trial(template, [{ role: "system", content: "System message" }, USER], []);
  const roundTrip = (values: Json) => trial(template, roundTripWith(values), [TOOL]);
  const withObject = roundTrip({ arg: "value" });
  const objectArguments = withObject.renders && withObject.read.has(ARGUMENT);
  const takesParts = plain.listed.has(FIRST_CONTENT);
  return {
    content: plain.renders === takesParts ? "either" : takesParts ? "parts" : "string",
    systemRole: system.read.has(FIRST_CONTENT),
    objectArguments,
    calls: objectArguments || roundTrip('{"arg": "value"}').renders,
  };
}

function roundTripWith(values: Json): JsonObject[] {
  return [
    USER,
    { role: "assistant", content: "", tool_calls: [toolCall(callId(1), "tool1", values)] },
    { role: "tool", content: "Tool response", tool_call_id: callId(1) },
    { role: "assistant", content: "The tool response was 'tool response'" },
    USER,
  ];
}

interface Trial {
  readonly renders: boolean;
  /** The strings that it touched before it ended or failed, and those that it took for lists. */
  readonly read: ReadonlySet<string>;
  readonly listed: ReadonlySet<string>;
}

function trial(template: Template, messages: JsonObject[], tools: Json[]): Trial {
  const [read, listed] = [new Set<string>(), new Set<string>()];
  const visited = new Set<Value>();
  const watch = (value: Value, use: Use): void => {
    if (value instanceof Traced && value.origin?.kind === "input" && !value.origin.key) {
      read.add(fieldName(value.origin.path));
      if (use === "list") listed.add(fieldName(value.origin.path));
    }
    // A namespace may hold itself, so this goes through a set, which also visits what is added to it meanwhile.
    if (use !== "whole" || visited.has(value)) return;
    const pending = new Set([value]);
    for (const each of pending) {
      visited.add(each);
      watch(each, "read");
      for (const member of membersOf(each)) if (!visited.has(member)) pending.add(member);
    }
  };
  const variables = { messages, tools, bos_token: "", eos_token: "", add_generation_prompt: true };
  const intercept: Intercept = ({ type }, value) => {
    if (type === "Name") noteUse(value);
    return undefined;
  };
  const result = attempt(() => watchingUses(watch, () => template.trace(variables, { intercept })));
  return { renders: "value" in result, read, listed };
}

function membersOf(value: Value): readonly Value[] {
  const kind = kindOf(value);
  return kind === "list" ? asList(value) : kind === "dict" ? asDict(value).values : [];
}
