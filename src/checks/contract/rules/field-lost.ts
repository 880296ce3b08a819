import { fieldName } from "../../../chat/fields.ts";
import type { Field } from "../../profile/fields.ts";
import { KEYWORD_PROBES } from "../../profile/conversations.ts";
import { lostKeywords } from "../../profile/keywords.ts";
import { lostMedia } from "../../profile/media.ts";
import { switched } from "../../profile/reasoning-controls.ts";
import type { Rendering } from "../../profile/rendering.ts";
import { mentionOf, printedAt, type Context, type Fault, type Rule, type Site } from "../rule.ts";
import { kindOf, named, roleAt } from "../wording.ts";

export const fieldLost: Rule = {
  id: "field-lost",
  severity: "high",
  repair: "Print it, or refuse the request with raise_exception so that the caller finds out.",
  inTemplate({ prober }) {
    const rendering = prober.render(KEYWORD_PROBES.usual);
    if (!rendering) return [];
    return lostKeywords(prober).map((keyword) => ({
      message: `the prompt is the same whatever a tool's schema gives as "${keyword}"`,
      key: keyword,
      site: mentionOf(rendering, "properties", "tools"),
      request: rendering.request,
      severity: "medium",
    }));
  },
  inPrompt(rendering, context) {
    const lost = rendering.fields.filter(
      (field) => rendering.fate(field) === "lost" && !isExcused(field, rendering, context),
    );
    const fields = lost
      .filter((field) => !lost.some((other) => isPartOf(field, other)))
      .map((field): Fault => ({
        message: `${named(rendering, field)} never reaches the prompt`,
        key: kindOf(rendering, field),
        site: siteOf(field, rendering),
        ...(field.kind === "reasoning" && {
          severity: "medium",
          ownOnly: context.prober.reasoning.fields.length === 0,
        }),
      }));
    const media = lostMedia(rendering, context.prober.renderer).map(({ path, type }): Fault => ({
      message: `a part of type ${type} (${fieldName(path)}) leaves no mark in the prompt`,
      key: "a media part",
      site: mentionOf(rendering, "image", "content"),
      severity: "medium",
    }));
    return [...fields, ...media, ...lostScalars(rendering)];
  },
};

/** A call's arguments go with the call, and a tool's parameters with the tool. */
function isPartOf(field: Field, whole: Field): boolean {
  if (field.kind === "schema") return whole.kind === "tool" && whole.path[1] === field.path[1];
  return (
    field.kind === "argument" &&
    whole.kind === "call" &&
    whole.message === field.message &&
    whole.path[3] === field.path[3]
  );
}

function isExcused(field: Field, rendering: Rendering, { prober }: Context): boolean {
  if (field.kind !== "reasoning") return false;
  const { messages } = rendering.request;
  const { toggle } = prober.reasoning;
  const isHistory = messages.findLastIndex(({ role }) => role === "user") > (field.message ?? 0);
  const printedUnderAnotherName = rendering.fields.some(
    (other) => other.kind === "reasoning" && other.message === field.message && rendering.rangeOf(other),
  );
  if (isHistory || printedUnderAnotherName) return true;
  // Reasoning that is left out only because it is switched off.
  const on = toggle === undefined ? undefined : prober.renderer.text(switched(rendering.request, toggle, true));
  return on?.includes(field.text.trim()) ?? false;
}

function siteOf(field: Field, rendering: Rendering): Site {
  const words = {
    content: [
      roleAt(rendering.request, field.message),
      ...(roleAt(rendering.request, field.message) === "developer" ? ["system"] : []),
    ],
    reasoning: [String(field.path.at(-1)), ...rendering.source.mentions.keys()].filter((word) =>
      /^reason|^thinking/.test(word),
    ),
    call: ["tool_calls"],
    argument: ["arguments"],
    tool: ["tools"],
    schema: ["properties", "parameters", "tools"],
    document: ["documents"],
  };
  return mentionOf(rendering, ...words[field.kind]);
}

/** Numbers, booleans and null have no text to trace, so each is looked for between its name and the next field. */
function lostScalars(rendering: Rendering): Fault[] {
  return rendering.fields.flatMap((field): Fault[] => {
    const range = field.scalar === undefined ? undefined : rendering.rangeOf(field);
    if (!range) return [];
    const next = rendering.trace.spans.find(
      ({ start, origin }) => start >= range.end && origin.kind === "input" && origin.key,
    );
    const printed = rendering.text.slice(range.end, next?.start);
    if (spellingOf(field).test(printed)) return [];
    const message = `the value of ${named(rendering, field)} never reaches the prompt`;
    return [{ message, key: kindOf(rendering, field), site: printedAt(rendering, range.start) }];
  });
}

function spellingOf({ scalar }: Field): RegExp {
  if (scalar === null) return /null|none/i;
  if (typeof scalar === "boolean") return scalar ? /true/i : /false/i;
  // Python and JavaScript agree on a number's digits, but not on when to use an exponent.
  const digits = String(Number(scalar))
    .replace(/e.*/, "")
    .replaceAll(/\D/g, "")
    .replace(/^0+(?=\d)/, "")
    .replace(/(?<=\d)0+$/, "");
  return new RegExp(Array.from(digits.slice(0, 12)).join(String.raw`\.?`));
}
