import type { Repair } from "../repair.ts";
import { REQUIREMENTS } from "../../conversation/purposes.ts";
import { REASONING_SAMPLES, SAMPLES } from "../../conversation/samples.ts";
import { removing, replacing } from "../edits.ts";
import { Draft } from "../draft.ts";
import type { TrialFault } from "../trial.ts";
import type { Node } from "../../jinja/syntax/ast.ts";
import { calls } from "../../jinja/analysis/operation.ts";
import { contains } from "../../explore/decisions.ts";

export const needlessRefusal: Repair = {
  id: "needless-refusal",
  purpose: "agent",
  summary: "A refusal of conversations that the template can print is removed",
  rules: ["request-refused"],
  shownBy: [...REQUIREMENTS.agent.map(({ request }) => request), REASONING_SAMPLES.reasonedSpokenCall, SAMPLES.longId],
  *propose({ draft, faults }) {
    for (const refusal of refusalsIn(draft, faults)) {
      const [parent] = draft.around(refusal);
      const isWhole =
        parent?.type === "If" && parent.arms.length === 1 && !parent.otherwise && parent.arms[0]?.body.length === 1;
      if (isWhole) yield draft.editing(removing(draft.text, parent));
      yield draft.editing(replacing(refusal, "{#- Such a conversation is printed like any other. -#}"));
    }
  },
};

/** The statements that raise, among the places of `faults`. */
export function refusalsIn(draft: Draft, faults: readonly TrialFault[]): Node[] {
  const raised = faults.flatMap(({ rule, range }) => (rule === "request-refused" && range ? [range] : []));
  return draft.nodes.filter(
    (node) =>
      node.type === "Output" && calls(node.value, "raise_exception") && raised.some((range) => contains(node, range)),
  );
}
