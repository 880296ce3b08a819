import { MISHANDLED, type Repair } from "../repair.ts";
import { SAMPLES } from "../../conversation/samples.ts";
import { when } from "../edits.ts";

export const emptyCalls: Repair = {
  id: "empty-calls",
  purpose: "agent",
  summary: "A reply with an empty or null tool_calls is a plain reply",
  rules: MISHANDLED,
  shownBy: [SAMPLES.emptyCalls, SAMPLES.nullCalls],
  *propose({ draft }) {
    for (const spoken of ["", " and m.content"]) {
      yield draft.adding({
        stage: "form",
        comment: "An empty or null list of calls is no list.",
        lines: ({ copy }) =>
          when(`'tool_calls' in m and not m.tool_calls${spoken}`, `{%- set m = ${copy({ tool_calls: undefined })} %}`),
      });
    }
  },
};
