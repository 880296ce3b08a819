import { MISHANDLED, type Repair } from "../repair.ts";
import { SAMPLES } from "../../conversation/samples.ts";
import { LATE_DEVELOPER } from "../samples.ts";
import { when } from "../edits.ts";

export const developerRole: Repair = {
  id: "developer-role",
  purpose: "agent",
  summary: "A developer message is a system message",
  rules: [...MISHANDLED, "role-confused", "field-reordered"],
  shownBy: [SAMPLES.developer, LATE_DEVELOPER],
  *propose({ draft }) {
    for (const [which, test] of [
      ["A", ""],
      ["A later", " and not loop.first"],
    ]) {
      yield draft.adding({
        stage: "role",
        comment: `${which} developer message is a system message.`,
        lines: ({ copy }) =>
          when(`m.role == 'developer'${test}`, `{%- set m = ${copy({ role: "'system'" }, "instruction")} %}`),
      });
    }
  },
};
