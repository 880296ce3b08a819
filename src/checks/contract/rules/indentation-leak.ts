import { MARKER } from "../../../conversation/markers.ts";
import type { SourceIndex } from "../../../probe/source.ts";
import type { Range } from "../../../jinja/syntax/ast.ts";
import type { ContractSearch, Fault } from "../rule.ts";
import { excerpt, showing } from "../wording.ts";
import { defineRule } from "../../rule.ts";
import { chatml } from "../../example.ts";

const INDENTED_MARKER = new RegExp(String.raw`^\s*(?:${MARKER.source})`, "u");

const known = new WeakMap<SourceIndex, Range[]>();

/** Text between tags that is only there to indent the next tag or marker. Indented prose is left alone. */
export function indentation(source: SourceIndex): Range[] {
  const ranges =
    known.get(source) ??
    source.nodes.filter((node) => {
      if (node.type !== "Text") return false;
      const leading = node.text.slice(0, node.text.length - node.text.trimStart().length);
      const indents = /\n[ \t]/.test(source.text.charAt(node.start - 1) + leading) && /[ \t]$/.test(leading);
      return indents && (leading === node.text || INDENTED_MARKER.test(node.text));
    });
  known.set(source, ranges);
  return ranges;
}

export const indentationLeak = defineRule<ContractSearch>({
  check: "contract",
  id: "indentation-leak",
  severity: "medium",
  since: 1,
  finds: "The source's indentation in the prompt.",
  why: "The model reads spaces that it never saw in training.",
  repair: "Strip it with a dash, as in `{{-` or `-%}`, and print any whitespace that is meant as a string.",
  faulty: { template: chatml({ turn: "\n    {{ '<|im_start|>' ~ m.role ~ '\\n' ~ m.content }}<|im_end|>" }) },
  sound: { template: chatml({ turn: "\n    {{- '<|im_start|>' ~ m.role ~ '\\n' ~ m.content }}<|im_end|>" }) },
  inPrompt(rendering): Fault[] {
    const ranges = indentation(rendering.source);
    if (ranges.length === 0) return [];
    for (const { origin, start, end } of rendering.trace.spans) {
      const range =
        origin.kind === "template" &&
        ranges.find((each) => each.start <= origin.range.start && origin.range.end <= each.end);
      if (!range || !/^\n*[ \t]/.test(rendering.text.slice(start, end))) continue;
      const wording = showing("the source's indentation reaches the prompt", excerpt(rendering, start));
      const indent =
        range.start + (/^\s*\n/.exec(rendering.source.text.slice(range.start, range.end))?.[0].length ?? 0);
      return [{ ...wording, key: "", site: { copy: rendering.copy, range: { start: indent, end: range.end } } }];
    }
    return [];
  },
});
