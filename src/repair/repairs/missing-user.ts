import { MISHANDLED, type Repair } from "../repair.ts";
import { SAMPLES } from "../../conversation/samples.ts";
import { when } from "../edits.ts";

export const missingUser: Repair = {
  id: "missing-user",
  purpose: "agent",
  summary: "A history that starts with a call gets an empty user turn before it",
  rules: MISHANDLED,
  shownBy: [SAMPLES.noUser],
  *propose({ draft }) {
    yield draft.adding({
      stage: "merge",
      comment: "This format needs a user turn before the first call.",
      lines: ({ done }) =>
        when(
          `m.tool_calls and ${done} | rejectattr('role', 'equalto', 'system') | list | length == 0`,
          `{%- set ${done} = ${done} + [{'role': 'user', 'content': ''}] %}`,
        ),
    });
  },
};
