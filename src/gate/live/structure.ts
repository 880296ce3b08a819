// The structure of a reply: what must not change between two deployments, however the wording does.
import { readJson, stringifyJson } from "../../chat/json.ts";
import type { ChatRequest } from "../../chat/request.ts";
import { EVERY_REASONING_FORMAT } from "../../servers/parsers/reasoning-formats.ts";
import type { Completion } from "../../engines/completions.ts";
import { isJsonObject } from "../../jinja/json.ts";
import { quote } from "../../jinja/visible.ts";
import { STOP_SPELLINGS } from "../../model/gguf/stop-spellings.ts";
import { holdsCall } from "./leaked-calls.ts";
import { isUnmistakable, markersOf } from "../../conversation/markers.ts";

const REASONING_MARKERS = EVERY_REASONING_FORMAT.filter(({ prose }) => !prose).flatMap(({ open, close, sharedClose }) =>
  sharedClose ? [open] : [open, close],
);
const NONE = "none";

export interface Structure {
  readonly facts: Readonly<Record<string, string>>;
  /** The facts that are wrong whatever the other side does. */
  readonly faults: readonly string[];
}

export function structureOf(reply: Completion, request: ChatRequest): Structure {
  const { error, content, reasoning, calls, finishReason } = reply;
  if (error !== undefined) return { facts: { reply: "refused" }, faults: [] };
  // A reply may well quote its request.
  const asked = stringifyJson(request.messages);
  const leaked = (markers: readonly string[]): string => {
    const found = [...new Set(markers)].filter((marker) => content.includes(marker) && !asked.includes(marker));
    return (
      found
        .toSorted()
        .map((marker) => quote(marker))
        .join(", ") || NONE
    );
  };
  const leaks = {
    "control tokens in the text": leaked([...markersOf(content).filter(isUnmistakable), ...STOP_SPELLINGS]),
    "reasoning in the text": leaked(REASONING_MARKERS),
    "tool calls in the text": holdsCall(content, request) ? "present" : NONE,
  };
  const isEmpty = content.trim() === "" && calls.length === 0;
  return {
    facts: {
      reply: isEmpty ? "empty" : "given",
      "finish reason": finishReason,
      "tool calls": calls.map(callText).toSorted().join(", ") || NONE,
      "separate reasoning": reasoning.trim() === "" ? NONE : "present",
      ...leaks,
    },
    faults: [
      ...(isEmpty ? ["the reply is empty"] : []),
      ...(finishReason === "length" ? ["the reply runs to the token limit"] : []),
      ...Object.entries(leaks).flatMap(([name, value]) => (value === NONE ? [] : [`${name}: ${value}`])),
    ],
  };
}

/** Without the spacing and the order of keys, which no caller sees. */
function callText(call: Completion["calls"][number]): string {
  const sorted = (_: string, value: unknown): unknown =>
    isJsonObject(value) ? Object.fromEntries(Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1))) : value;
  const args = readJson(call.arguments);
  return `${call.name}(${args === undefined ? `not JSON: ${quote(call.arguments)}` : JSON.stringify(args, sorted)})`;
}
