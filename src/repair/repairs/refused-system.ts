import type { Repair } from "../repair.ts";
import { SAMPLES } from "../../conversation/samples.ts";
import { replacing, when } from "../edits.ts";

export const refusedSystem: Repair = {
  id: "refused-system",
  purpose: "agent",
  summary: "A system message that was refused or dropped reaches the prompt",
  rules: ["render-crash", "request-refused", "field-lost"],
  shownBy: [SAMPLES.system, SAMPLES.systemDialogue, SAMPLES.systemWithTools, SAMPLES.systemResult],
  *propose({ draft, trial }) {
    // A format that puts it in the last message means the last of the user's.
    for (const node of draft.nodes.filter((each) => draft.code(each) === "loop.last")) {
      const { loop } = draft.loopAround(node) ?? {};
      const later = loop && `${draft.code(loop.iterable)}[loop.index:] | selectattr('role', 'equalto', 'user') | list`;
      if (later) yield draft.editing(replacing(node, `(${later} | length == 0)`));
    }
    const { rendering } = trial.prober.send(SAMPLES.system);
    if (rendering?.messageRange(0)) return;
    const asUser = draft.adding({
      stage: "later-role",
      comment: "This format has no system turn, so the user gives the instructions.",
      lines: ({ copy }) =>
        when("m.role == 'system' and m.content", `{%- set m = ${copy({ role: "'user'" }, "instruction")} %}`),
    });
    yield asUser;
  },
};
