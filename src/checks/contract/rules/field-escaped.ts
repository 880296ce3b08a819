import { HTML_ENTITY, type Fate } from "../../../probe/fate.ts";
import type { Rendering } from "../../../probe/rendering.ts";
import { madeAt, printedAt } from "../../../probe/blame.ts";
import type { ContractSearch, Fault } from "../rule.ts";
import { aboutField, excerpt, kindOf, showing } from "../wording.ts";
import { defineRule } from "../../rule.ts";
import { chatml, SOUND } from "../../example.ts";
import { dumpedParts } from "../../../probe/spelling.ts";
import { onLine, PRINTED, printInstead } from "../repairs.ts";

const HTML_ADVICE = "remove `| safe` and `| escape`, or join with `~`: adding a string to a safe one escapes it";

/** One with no advice is mended by encoding the value once. */
const ESCAPES: Partial<Record<Fate, { readonly effect: string; readonly advice?: string }>> = {
  "json-escaped": { effect: "is encoded as JSON once too often" },
  unescaped: {
    effect: "is put between JSON's quotes with its own quotes unescaped",
    advice: "print it with `| tojson`, and take out the quotes that are written around it",
  },
  "html-escaped": { effect: "is escaped for HTML", advice: HTML_ADVICE },
  "ascii-escaped": { effect: "has its non-ASCII text escaped", advice: "remove `ensure_ascii=true` from `tojson`" },
};

export const fieldEscaped = defineRule<ContractSearch>({
  check: "contract",
  id: "field-escaped",
  severity: "medium",
  since: 1,
  finds: "Text that is encoded as JSON twice, escaped for HTML or to ASCII, or quoted without escaping.",
  why: "The model reads backslashes and entities that nobody wrote, and copies them.",
  repair: "Use `tojson` only on what is not yet a string, with no `ensure_ascii`, and remove `| safe` and `| escape`.",
  faulty: { template: chatml({ content: "{{ m.content | escape }}" }) },
  sound: SOUND,
  inPrompt(rendering) {
    const fields = rendering.fields.flatMap((field): Fault[] => {
      const fate = rendering.fate(field);
      const escape = ESCAPES[fate];
      const start = escape && rendering.rangeOf(field)?.start;
      if (!escape || start === undefined) return [];
      const wording = aboutField(rendering, field, escape.effect, `: ${excerpt(rendering, start, 1)}`);
      const key = fate === "html-escaped" ? fate : `${kindOf(rendering, field)} ${fate}`;
      const site = fate === "json-escaped" ? madeAt(rendering, start - 1) : printedAt(rendering, start);
      const repair = escape.advice
        ? onLine(rendering, site, escape.advice)
        : printInstead(rendering, site, String(field.path.at(-1)), PRINTED.jsonOnce);
      return [{ ...wording, key, site, repair }];
    });
    return [...fields, ...escapedLiterals(rendering), ...partsAsJson(rendering)];
  },
});

/** Entities that neither the request nor the template's source holds. */
function escapedLiterals(rendering: Rendering): Fault[] {
  const entity = rendering.ownMatches(HTML_ENTITY).find(({ text }) => !rendering.source.text.includes(text));
  if (!entity) return [];
  const wording = showing("the template's own text is escaped for HTML", excerpt(rendering, entity.offset));
  const site = printedAt(rendering, entity.offset);
  return [{ ...wording, key: "html-escaped", site, repair: onLine(rendering, site, HTML_ADVICE) }];
}

/** Python's spelling of them is another rule's finding. */
function partsAsJson(rendering: Rendering): Fault[] {
  const span = dumpedParts(rendering);
  if (!span || rendering.text[span.start - 1] === "'") return [];
  return [
    {
      ...showing("a list of parts is printed as JSON, not as its text", excerpt(rendering, span.start, 3)),
      key: "parts",
      since: 2,
      site: printedAt(rendering, span.start),
      repair: printInstead(rendering, printedAt(rendering, span.start), "content", PRINTED.parts),
    },
  ];
}
