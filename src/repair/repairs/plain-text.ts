import { MISHANDLED, type Repair } from "../repair.ts";
import { SAMPLES } from "../../conversation/samples.ts";
import { printsCalls } from "../tool-syntax.ts";
import { when } from "../edits.ts";

export const plainText: Repair = {
  id: "plain-text",
  purpose: "agent",
  summary: "A template that reads only parts is given plain text as one part",
  rules: MISHANDLED,
  shownBy: [SAMPLES.plain, SAMPLES.systemDialogue],
  uncovers: true,
  *propose({ draft, trial }) {
    if (!trial.prober.dialect.parts) return;
    const content = "[{'type': 'text', 'text': m.content}]";
    yield draft.adding({
      stage: "form",
      comment: "Plain text is one text part.",
      lines: ({ copy }) =>
        when(
          `m.content is string${printsCalls(draft.source) ? "" : " and not m.tool_calls"}`,
          `{%- set m = ${copy({ content })} %}`,
        ),
    });
  },
};
