import { MISHANDLED, type Repair } from "../repair.ts";
import { SAMPLES } from "../../conversation/samples.ts";
import { Draft } from "../draft.ts";
import { printsCalls } from "../tool-syntax.ts";
import { when } from "../edits.ts";

export const nullContent: Repair = {
  id: "null-content",
  purpose: "agent",
  summary: "A call's null, absent and empty content are treated alike",
  rules: MISHANDLED,
  shownBy: [SAMPLES.nullContent, SAMPLES.absentContent, SAMPLES.result],
  *propose({ draft }) {
    if (!printsCalls(draft.source)) return;
    const becoming = (comment: string, test: string, content: string): Draft =>
      draft.adding({
        stage: "form",
        comment,
        lines: ({ copy }) => when(test, `{%- set m = ${copy({ content }, "call")} %}`),
      });
    const comment = "Null or absent content is empty.";
    yield becoming(comment, "m.tool_calls and (m.content is not defined or m.content is none)", "''");
    yield becoming(comment, "m.tool_calls and m.content is defined and m.content is none", "''");
    yield becoming(comment, "m.tool_calls and m.content is not defined", "''");
    yield becoming("A call with no text has null content.", "m.tool_calls and not m.content", "none");
    yield becoming("A call with no text has no parts.", "m.tool_calls and not m.content", "[]");
  },
};
