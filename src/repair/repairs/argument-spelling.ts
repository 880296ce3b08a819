import type { Repair } from "../repair.ts";
import { SAMPLES } from "../../conversation/samples.ts";
import type { Node } from "../../jinja/syntax/ast.ts";
import { Draft } from "../draft.ts";
import { keyOf, replacing } from "../edits.ts";
import { rangesOf, valuesIn } from "../values.ts";

const asJson = (value: string): string => `(${value} if ${value} is string else ${value} | tojson)`;

export const argumentSpelling: Repair = {
  id: "argument-spelling",
  purpose: "agent",
  summary: "Arguments that are not text are printed as JSON",
  rules: ["python-spelling", "render-crash"],
  shownBy: [
    SAMPLES.result,
    SAMPLES.nullContent,
    SAMPLES.typedArguments,
    SAMPLES.nestedArguments,
    SAMPLES.parallelCalls,
  ],
  *propose({ draft, faults }) {
    const encoding = (values: readonly Node[]): Draft =>
      draft.editing(
        ...values.map((value) => {
          const [parent] = draft.around(value);
          return replacing(
            parent?.type === "Filter" && parent.name === "string" ? parent : value,
            asJson(draft.code(value)),
          );
        }),
      );
    const values = [...new Set(rangesOf(faults).flatMap((range) => valuesIn(draft, range)))];
    // A template that joins the arguments to text does so for a first call and for a later one.
    const joined = draft.nodes.filter(
      (node) => keyOf(node) === "arguments" && draft.around(node)[0]?.type === "Binary",
    );
    if (joined.length > 0) yield encoding(joined);
    for (const value of values.toReversed()) yield encoding([value]);
  },
};
