import type { Repair } from "../repair.ts";
import { SCHEMA_SAMPLES } from "../../conversation/samples.ts";
import { replacing, type Edit } from "../edits.ts";
import { rangesOf, valuesIn } from "../values.ts";
import { isPath } from "../../jinja/analysis/operation.ts";

export const schemaCrash: Repair = {
  id: "schema-crash",
  purpose: "agent",
  summary: "A tool's schema may lack a key, or have a type that the template does not know",
  rules: ["render-crash"],
  shownBy: Object.values(SCHEMA_SAMPLES),
  *propose({ draft, faults }) {
    const ranges = rangesOf(faults);
    const macros = new Set(ranges.flatMap((range) => draft.around(range).filter(({ type }) => type === "Macro")));
    for (const macro of macros) {
      const inside = draft.within(macro);
      // Text and an undefined value are iterable too, so a macro that takes a list of types apart may never end.
      const lists = inside.flatMap((node): Edit[] =>
        node.type === "Test" && node.name === "iterable" && draft.around(node)[0]?.type === "If"
          ? [replacing(node, `${draft.code(node.operand)} is not string and ${draft.code(node)}`)]
          : [],
      );
      const name = macro.type === "Macro" ? macro.name : "";
      const absent = inside.flatMap((node): Edit[] => {
        const [inner] = node.type === "Call" && draft.code(node.callee) === name ? node.args.positional : [];
        return inner && isPath(inner) && inner.type !== "Name" ? [replacing(inner, `${draft.code(inner)} or {}`)] : [];
      });
      yield* [[...lists, ...absent], lists, absent].map((edits) => draft.editing(...edits)).toReversed();
    }
    for (const value of ranges.flatMap((range) => valuesIn(draft, range)).filter(({ type }) => type !== "Name"))
      yield draft.editing(replacing(value, `(${draft.code(value)} or '')`));
  },
};
