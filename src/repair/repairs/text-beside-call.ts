import { MISHANDLED, type Repair } from "../repair.ts";
import { SAMPLES } from "../../conversation/samples.ts";
import { printsCalls } from "../tool-syntax.ts";
import { LATER_SPOKEN_CALL } from "../samples.ts";
import { when } from "../edits.ts";

export const textBesideCall: Repair = {
  id: "text-beside-call",
  purpose: "agent",
  summary: "Text beside a call is printed as a reply before the call",
  rules: [...MISHANDLED, "field-reordered", "generation-prompt"],
  shownBy: [SAMPLES.spokenCall, LATER_SPOKEN_CALL],
  *propose({ draft }) {
    if (!printsCalls(draft.source)) return;
    for (const [content, isLater] of [["''"], ["none"], ["''", true], ["none", true]] as const) {
      yield draft.adding({
        stage: "merge",
        comment: `A${isLater ? " later" : ""} turn holds text or calls, so text beside a call is a turn before it.`,
        lines: ({ done, copy }) =>
          when(
            `m.tool_calls and m.content${isLater ? ` and ${done} | selectattr('tool_calls') | list` : ""}`,
            `{%- set ${done} = ${done} + [{'role': m.role, 'content': m.content}] %}`,
            `{%- set m = ${copy({ content }, "call")} %}`,
          ),
      });
    }
  },
};
