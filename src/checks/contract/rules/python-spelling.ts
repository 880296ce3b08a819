import { pythonSpellings } from "../../profile/spelling.ts";
import { printedAt, type Rule } from "../rule.ts";
import { excerpt } from "../wording.ts";

export const pythonSpelling: Rule = {
  id: "python-spelling",
  severity: "medium",
  repair:
    "Print nothing for null content, the text of each part for a list of parts, and `tojson` for any other value that is not a string.",
  inPrompt: (rendering) =>
    [
      ...new Map(
        pythonSpellings(rendering)
          .toReversed()
          .map((each) => [each.span.site.start, each]),
      ).values(),
    ].map(({ offset, span }) => ({
      message: `a value is printed in Python's spelling: ${excerpt(rendering, offset)}`,
      key: rendering.source.text.slice(span.site.start, span.site.end),
      site: printedAt(rendering, offset),
    })),
};
