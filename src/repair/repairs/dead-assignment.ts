import type { Repair } from "../repair.ts";
import { SAMPLES } from "../../conversation/samples.ts";
import { rangesOf } from "../values.ts";
import { removing } from "../edits.ts";

export const deadAssignment: Repair = {
  id: "dead-assignment",
  purpose: "agent",
  summary: "An assignment to a message, which Python's Jinja always fails on, is removed",
  rules: ["render-crash"],
  shownBy: [SAMPLES.dialogue],
  *propose({ draft, faults }) {
    for (const node of rangesOf(faults).flatMap((range) => [...draft.within(range), ...draft.around(range)]))
      if (node.type === "Assign" && node.target.type === "NamespaceTarget")
        yield draft.editing(removing(draft.text, node));
  },
};
