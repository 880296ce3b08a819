import { MISHANDLED, type Repair } from "../repair.ts";
import { SAMPLES } from "../../conversation/samples.ts";
import { when } from "../edits.ts";
import { printsCalls } from "../tool-syntax.ts";
import { onceCallsRender } from "../samples.ts";

export const objectResults: Repair = {
  id: "object-results",
  purpose: "agent",
  summary: "A result given as an object is its JSON text",
  rules: MISHANDLED,
  takes: () => false,
  shownBy: (trial) => onceCallsRender(trial, SAMPLES.resultObject),
  *propose({ draft }) {
    if (!printsCalls(draft.source)) return;
    for (const content of ["m.content | tojson", "[{'type': 'text', 'text': m.content | tojson}]"]) {
      yield draft.adding({
        stage: "text",
        comment: "A result given as an object is its JSON text.",
        lines: ({ copy }) =>
          when("m.role == 'tool' and m.content is mapping", `{%- set m = ${copy({ content }, "result")} %}`),
      });
    }
  },
};
