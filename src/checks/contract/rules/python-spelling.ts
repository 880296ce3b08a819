import { dumpedParts, pythonSpellings } from "../../../probe/spelling.ts";
import { madeAt } from "../../../probe/blame.ts";
import type { ContractSearch, Fault } from "../rule.ts";
import { excerpt, showing } from "../wording.ts";
import { defineRule } from "../../rule.ts";
import { chatml, SOUND } from "../../example.ts";
import { PRINTED, printInstead } from "../repairs.ts";
import type { Span } from "../../../jinja/trace.ts";
import type { Rendering } from "../../../probe/rendering.ts";

export const pythonSpelling = defineRule<ContractSearch>({
  check: "contract",
  id: "python-spelling",
  severity: "medium",
  since: 1,
  finds: "`None`, `True` or `{'a': 1}` in the prompt.",
  why: "The model was trained on text and JSON, and copies what it reads.",
  repair:
    "Print nothing for null content, the text of each part for a list of parts, and `tojson` for any other value that is not a string.",
  faulty: SOUND,
  sound: { template: chatml({ content: "{{ m.content if m.content is string }}" }) },
  inPrompt(rendering) {
    const faults = new Map<number, Fault>();
    for (const { offset, span } of pythonSpellings(rendering)) {
      const { site } = span;
      if (faults.has(site.start)) continue;
      faults.set(site.start, {
        ...showing("a value is printed in Python's spelling", excerpt(rendering, offset)),
        key: rendering.source.text.slice(site.start, site.end),
        site: madeAt(rendering, offset),
        repair: printInstead(rendering, madeAt(rendering, offset), "content", remedyFor(span, rendering)),
      });
    }
    return [...faults.values()];
  },
});

function remedyFor({ site, origin }: Span, rendering: Rendering): (value: string) => string {
  if (dumpedParts(rendering)?.site.start === site.start) return PRINTED.parts;
  const isContent = origin.kind === "input" && origin.path.length === 3 && origin.path[2] === "content";
  return isContent ? PRINTED.nothingForNull : PRINTED.jsonOnce;
}
