import { MISHANDLED, type Repair, type Site } from "../repair.ts";
import { SAMPLES } from "../../conversation/samples.ts";
import { keyOf, replacing, when } from "../edits.ts";
import { Draft } from "../draft.ts";
import { printedAt } from "../../probe/blame.ts";
import { refusalsIn } from "./needless-refusal.ts";

export const laterSystem: Repair = {
  id: "later-system",
  purpose: "agent",
  summary: "A later system message is printed at its place in the conversation",
  rules: [...MISHANDLED, "field-reordered", "role-confused", "field-doubled"],
  shownBy: [SAMPLES.lateSystem, SAMPLES.onlyLateSystem],
  *propose(site) {
    yield* asOwnTurn(site);
    const { draft } = site;
    for (const earlier of ["['system', 'developer']", "['system']"]) {
      yield draft.adding({
        stage: "later-role",
        comment: "Only the start has a system turn, so the user gives later instructions, where they stand.",
        lines: ({ done, copy }) =>
          when(
            `m.role == 'system' and m.content and ${done} and ${done}[-1].role not in ${earlier}`,
            `{%- set m = ${copy({ role: "'user'" }, "instruction")} %}`,
          ),
      });
    }
  },
};

/** Where a turn's header is made from its role, the line that prints a user's turn can take a refusal's place. */
function* asOwnTurn({ draft, trial, faults }: Site): Iterable<Draft> {
  const rendering = trial.prober.send(SAMPLES.dialogue).rendering;
  const start = rendering?.messageRange(2)?.start;
  if (!rendering || start === undefined) return;
  const header = printedAt(rendering, start - 1).range;
  if (!draft.within(header).some((node) => keyOf(node) === "role")) return;
  for (const refusal of refusalsIn(draft, faults)) yield draft.editing(replacing(refusal, draft.code(header)));
}
