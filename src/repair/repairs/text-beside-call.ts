import { MISHANDLED, type Repair } from "../repair.ts";
import { SAMPLES } from "../../conversation/samples.ts";
import { printsCalls } from "../tool-syntax.ts";
import { LATER_SPOKEN_CALL } from "../samples.ts";
import { printsNames } from "../../probe/names.ts";
import { keyOf, replacing, when } from "../edits.ts";

export const textBesideCall: Repair = {
  id: "text-beside-call",
  purpose: "agent",
  summary: "Text beside a call is printed before the call",
  rules: [...MISHANDLED, "field-reordered", "generation-prompt"],
  shownBy: [SAMPLES.spokenCall, LATER_SPOKEN_CALL, SAMPLES.earlierSpokenCall],
  *propose({ draft, trial }) {
    if (!printsCalls(draft.source)) return;
    const isNamed = printsNames(trial.prober, "assistant");
    for (const [content, isLater] of [["''"], ["none"], ["''", true], ["none", true]] as const) {
      yield draft.adding({
        stage: "merge",
        comment: `A${isLater ? " later" : ""} turn holds text or calls, so text beside a call is a turn before it.`,
        lines: ({ done, copy }) =>
          when(
            `m.tool_calls and m.content${isLater ? ` and ${done} | selectattr('tool_calls') | list` : ""}`,
            `{%- set ${done} = ${done} + [${isNamed ? copy({}, "instruction") : "{'role': m.role, 'content': m.content}"}] %}`,
            `{%- set m = ${copy({ content }, "call")} %}`,
          ),
      });
    }
    // A template that prints the text only at times, such as until a reply follows, has its own form for it.
    for (const node of draft.nodes) {
      for (const { test } of node.type === "If" ? node.arms : []) {
        const sides = test.type === "Logical" && test.operator === "and" ? [test.left, test.right] : [];
        const content = sides.find((side) => keyOf(side) === "content");
        if (content) yield draft.editing(replacing(test, draft.code(content)));
      }
    }
  },
};
