import { MISHANDLED, type Repair } from "../repair.ts";
import { SAMPLES } from "../../conversation/samples.ts";
import { printsCalls } from "../tool-syntax.ts";
import { when } from "../edits.ts";

export const textBesideCall: Repair = {
  id: "text-beside-call",
  purpose: "agent",
  summary: "Text beside a call is printed as a reply before the call",
  rules: [...MISHANDLED, "field-reordered"],
  shownBy: [SAMPLES.spokenCall],
  *propose({ draft }) {
    if (!printsCalls(draft.source)) return;
    for (const content of ["''", "none"]) {
      yield draft.adding({
        stage: "merge",
        comment: "A turn holds text or calls, so text beside a call is a turn before it.",
        lines: ({ done, copy }) =>
          when(
            "m.tool_calls and m.content",
            `{%- set ${done} = ${done} + [{'role': m.role, 'content': m.content}] %}`,
            `{%- set m = ${copy({ content }, "call")} %}`,
          ),
      });
    }
  },
};
