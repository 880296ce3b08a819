import type { Repair } from "../repair.ts";
import { withVariables } from "../../conversation/messages.ts";
import { effortRequirements } from "../../conversation/purposes.ts";
import { SAMPLES } from "../../conversation/samples.ts";
import { literal, when } from "../edits.ts";

const LEVELS = ["minimal", "low", "medium", "high", "xhigh", "max"];
const ASKED = ["low", "medium", "high"];

export const effortLevels: Repair = {
  id: "effort-levels",
  purpose: "agent",
  summary: "A reasoning effort that the template refuses becomes the nearest one that it knows",
  rules: ["request-refused"],
  shownBy: effortRequirements(false).map(({ request }) => request),
  *propose({ draft, trial }) {
    const known = LEVELS.filter(
      (level) => trial.text({ request: withVariables(SAMPLES.plain, { reasoning_effort: level }) }) !== undefined,
    );
    const lines = ASKED.filter((level) => !known.includes(level)).flatMap((level) => {
      const distance = (other: string): number => Math.abs(LEVELS.indexOf(other) - LEVELS.indexOf(level));
      // Of two as near, the higher keeps this level apart from the one below.
      const [nearest] = known.toReversed().toSorted((a, b) => distance(a) - distance(b));
      const test = `reasoning_effort is defined and reasoning_effort == ${literal(level)}`;
      return nearest === undefined ? [] : when(test, `{%- set reasoning_effort = ${literal(nearest)} %}`);
    });
    if (lines.length > 0) yield draft.startingWith("{#- Clients ask for low, medium or high effort. #}", ...lines);
  },
};
