import { fieldName, spanAt } from "../../../conversation/paths.ts";
import type { Field } from "../../../conversation/fields.ts";
import { KEYWORD_SAMPLES, SAMPLES } from "../../../conversation/samples.ts";
import { lostKeywords } from "../../../probe/keywords.ts";
import { lostMedia } from "../../../probe/media.ts";
import { lostNames } from "../../../probe/names.ts";
import { switched } from "../../../probe/reasoning-controls.ts";
import type { Rendering } from "../../../probe/rendering.ts";
import { mentionOf, printedAt, type Site } from "../../../probe/blame.ts";
import type { Context, ContractSearch, Fault } from "../rule.ts";
import { aboutField, kindOf, named, ownerOf } from "../wording.ts";
import { roleAt } from "../../../conversation/messages.ts";
import { defineRule } from "../../rule.ts";
import { chatml } from "../../example.ts";
import { lostFields, reasonedIn } from "../../../probe/lost.ts";
import { lostRepair, onLine } from "../repairs.ts";

export const fieldLost = defineRule<ContractSearch>({
  check: "contract",
  id: "field-lost",
  severity: "high",
  since: 1,
  finds: "A message, part, call, argument, tool, parameter or current reasoning that never reaches the prompt.",
  why: "The request succeeds, and the model answers without having seen it.",
  repair: "Print it, or refuse the request with raise_exception so that the caller finds out.",
  faulty: {
    template: chatml({
      content: "{{ m.content if m.role != 'system' }}",
      start: "{{ raise_exception('No tools') if tools }}",
    }),
  },
  sound: { template: chatml({ start: "{{ raise_exception('No tools') if tools }}" }) },
  inTemplate({ prober }) {
    const rendering = prober.render(KEYWORD_SAMPLES.usual);
    if (!rendering) return [];
    const site = mentionOf(rendering, "properties", "tools");
    return lostKeywords(prober).map((keyword) => ({
      message: `the prompt is the same whatever a tool's schema gives as "${keyword}"`,
      key: keyword,
      site,
      repair: onLine(rendering, site, `print a parameter's \`${keyword}\` too, or its whole schema with \`| tojson\``),
      request: rendering.request,
      severity: "medium",
    }));
  },
  inPrompt(rendering, context) {
    const lost = lostFields(rendering);
    const reasoning = lost.filter(({ kind }) => kind === "reasoning");
    const reported = [...lost.filter(({ kind }) => kind !== "reasoning"), ...unexcused(reasoning, rendering, context)];
    const firstOfKind = new Map(reported.toReversed().map((field) => [kindOf(rendering, field), field]));
    const fields = [...firstOfKind].map(([key, field]): Fault => ({
      ...aboutField(rendering, field, "never reaches the prompt"),
      key,
      site: siteOf(field, rendering),
      repair: lostRepair(rendering, field, siteOf(field, rendering)),
      blocks: field.kind === "content" && rendering === context.prober.render(SAMPLES.plain),
      ...(field.kind === "reasoning" && {
        severity: "medium",
        ownOnly: (context.direct ?? context).prober.reasoning.fields.length === 0,
      }),
    }));
    const partSite = (type: string): Site => mentionOf(rendering, type, "image", "content");
    const media = lostMedia(rendering, context.prober.renderer).map(({ path, type }): Fault => ({
      message: `a part of type ${type} in ${ownerOf(rendering.request, Number(path[1]))} (${fieldName(path)}) leaves no mark in the prompt`,
      cause: `a part of type ${type} leaves no mark in the prompt`,
      key: `a part of type ${type}`,
      about: { field: "media" },
      since: 2,
      site: partSite(type),
      repair: onLine(
        rendering,
        partSite(type),
        `write the model's marker for each part whose \`type == '${type}'\` in this role too, or refuse it with raise_exception`,
      ),
      severity: "medium",
    }));
    const names = lostNames(rendering, context.prober)
      .slice(0, 1)
      .map((field): Fault => ({
        message: `the name on ${ownerOf(rendering.request, field.message ?? 0)} (${fieldName(field.path)}) never reaches the prompt, though the format prints names`,
        cause: "a speaker's name never reaches the prompt, though the format prints names",
        key: "a speaker's name",
        since: 2,
        site: siteOf(field, rendering),
        repair: "Print each message under its own `name`, and join only messages with the same one.",
        severity: "medium",
      }));
    return [...fields, ...media, ...names, ...lostFieldValues(rendering)];
  },
});

/** Reasoning may be left out because it is switched off. */
function unexcused(lost: Field[], rendering: Rendering, { prober }: Context): Field[] {
  const { toggle } = prober.reasoning;
  if (toggle === undefined || lost.length === 0) return lost;
  const whenOn = reasonedIn(prober.renderer.render(switched(rendering.request, toggle, true)));
  return lost.filter(({ message }) => !whenOn.has(message));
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
    id: ["id"],
    name: ["name"],
  };
  return mentionOf(rendering, ...words[field.kind]);
}

/** Numbers, booleans and null have no text to trace, so each is looked for between its name and the next field. */
function lostFieldValues(rendering: Rendering): Fault[] {
  return rendering.fields.flatMap((field): Fault[] => {
    const range = field.scalar === undefined ? undefined : rendering.rangeOf(field);
    if (!range) return [];
    const { spans } = rendering.trace;
    let next = spanAt(spans, range.end);
    while (next && !(next.origin.kind === "input" && next.origin.key)) {
      next = next === spans.at(-1) ? undefined : spanAt(spans, next.end);
    }
    const printed = rendering.text.slice(range.end, next?.start);
    // A pattern for each number of a log would be slow to compile.
    if (typeof field.scalar === "number" && printed.includes(String(field.scalar))) return [];
    if (spellingOf(field).test(printed)) return [];
    const message = `the value of ${named(rendering, field)} never reaches the prompt`;
    const cause = `the value of ${kindOf(rendering, field)} never reaches the prompt`;
    const site = printedAt(rendering, range.start);
    const repair = onLine(rendering, site, "print every value, with `| tojson`: 0, false and null fail a bare `if`");
    return [{ message, cause, key: kindOf(rendering, field), site, repair }];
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
