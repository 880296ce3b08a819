import { pythonSpellings } from "../../../probe/spelling.ts";
import { madeAt, type Fault, type Rule } from "../rule.ts";
import { excerpt } from "../wording.ts";

export const pythonSpelling: Rule = {
  id: "python-spelling",
  severity: "medium",
  repair:
    "Print nothing for null content, the text of each part for a list of parts, and `tojson` for any other value that is not a string.",
  inPrompt(rendering) {
    const faults = new Map<number, Fault>();
    for (const {
      offset,
      span: { site },
    } of pythonSpellings(rendering)) {
      if (faults.has(site.start)) continue;
      faults.set(site.start, {
        message: `a value is printed in Python's spelling: ${excerpt(rendering, offset)}`,
        key: rendering.source.text.slice(site.start, site.end),
        site: madeAt(rendering, offset),
      });
    }
    return [...faults.values()];
  },
};
