import { HTML_ENTITY, type Fate } from "../../../probe/fate.ts";
import type { Rendering } from "../../../probe/rendering.ts";
import { madeAt, printedAt } from "../../../probe/blame.ts";
import type { ContractSearch, Fault } from "../rule.ts";
import { aboutField, excerpt, kindOf, showing } from "../wording.ts";
import { defineRule } from "../../rule.ts";
import { chatml, SOUND } from "../../example.ts";
import { dumpedParts } from "../../../probe/spelling.ts";

const HTML_REPAIR = "Remove `| safe` and `| escape`, or join with `~`: adding a string to a safe one escapes it.";

const ESCAPES: Partial<Record<Fate, { readonly effect: string; readonly repair: string }>> = {
  "json-escaped": {
    effect: "is encoded as JSON once too often",
    repair: "Use `tojson` only on what is not yet a string: `value if value is string else value | tojson`.",
  },
  unescaped: {
    effect: "is put between JSON's quotes with its own quotes unescaped",
    repair: "Print it with `tojson` instead of writing the quotes around it.",
  },
  "html-escaped": { effect: "is escaped for HTML", repair: HTML_REPAIR },
  "ascii-escaped": { effect: "has its non-ASCII text escaped", repair: "Remove `ensure_ascii=true` from `tojson`." },
};

export const fieldEscaped = defineRule<ContractSearch>({
  check: "contract",
  id: "field-escaped",
  severity: "medium",
  since: 1,
  finds: "Text that is encoded as JSON twice, escaped for HTML or to ASCII, or quoted without escaping.",
  why: "The model reads backslashes and entities that nobody wrote, and copies them.",
  repair: HTML_REPAIR,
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
      return [
        {
          ...wording,
          key,
          site: fate === "json-escaped" ? madeAt(rendering, start - 1) : printedAt(rendering, start),
          repair: escape.repair,
        },
      ];
    });
    return [...fields, ...escapedLiterals(rendering), ...partsAsJson(rendering)];
  },
});

/** Entities that neither the request nor the template's source holds. */
function escapedLiterals(rendering: Rendering): Fault[] {
  const entity = rendering.ownMatches(HTML_ENTITY).find(({ text }) => !rendering.source.text.includes(text));
  if (!entity) return [];
  const wording = showing("the template's own text is escaped for HTML", excerpt(rendering, entity.offset));
  return [{ ...wording, key: "html-escaped", site: printedAt(rendering, entity.offset) }];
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
      repair: "Print the text of each part: `content | map(attribute='text') | join('\\n')`.",
    },
  ];
}
