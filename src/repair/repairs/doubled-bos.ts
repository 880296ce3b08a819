import type { Repair } from "../repair.ts";
import { SAMPLES } from "../../conversation/samples.ts";
import { rangesOf } from "../values.ts";
import type { Node } from "../../jinja/syntax/ast.ts";
import { keyOf, removing, replacing } from "../edits.ts";

export const doubledBos: Repair = {
  id: "doubled-bos",
  purpose: "chat",
  summary: "The BOS token is printed once",
  rules: ["bos-doubled"],
  shownBy: ({ prober }) => [SAMPLES.plain, SAMPLES.system, SAMPLES.tools].map((each) => prober.probe(each).request),
  *propose({ draft, trial, faults }) {
    const bos = trial.subject.model.files.specialTokens["bos_token"];
    for (const node of rangesOf(faults).flatMap((range) => draft.within(range))) {
      const code = draft.code(node);
      const isBos = (each: Node): boolean =>
        keyOf(each) === "bos_token" || (each.type === "Constant" && each.value === bos);
      if (node.type === "Output" && isBos(node.value)) {
        const [parent] = draft.around(node);
        if (parent?.type === "If" && !parent.otherwise && parent.arms.flatMap(({ body }) => body).length === 1)
          yield draft.editing(removing(draft.text, parent));
        yield draft.editing(removing(draft.text, node));
      } else if (isBos(node)) yield draft.editing(replacing(node, "''"));
      else if (bos && (node.type === "Text" || node.type === "Constant"))
        yield draft.editing(replacing(node, code.replace(bos, "")));
    }
  },
};
