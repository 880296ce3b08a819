import { printsNames } from "../probe/names.ts";
import { when } from "./edits.ts";
import type { Step } from "./preamble.ts";
import type { Trial } from "./trial.ts";

/** The steps that join a message to the one before it, where both have `role`: as texts, and as lists of parts. */
export const merging = (role: string, { prober }: Trial): Step[] =>
  [false, true].map((asParts) => joining(role, asParts, printsNames(prober, role)));

/** A turn has one name, so where that is printed, joining two speakers would give one the other's words. */
function joining(role: string, asParts: boolean, isNamed: boolean): Step {
  return {
    stage: "merge",
    comment: `Two ${role} messages in a row are one${isNamed ? ", if they have the same name" : ""}.`,
    lines({ done, copy }) {
      const previous = `${done}[-1]`;
      const isJoinable = (message: string): string =>
        `${message}.role == '${role}' and ${message}.content and ${message}.content is ${asParts ? "not " : ""}string`;
      const between = asParts ? "[{'type': 'text', 'text': '\\n\\n'}]" : "'\\n\\n'";
      const sameName = isNamed ? ` and (m.name or '') == (${previous}.name or '')` : "";
      return when(
        `${done} and ${isJoinable("m")} and ${isJoinable(previous)}${sameName}`,
        `{%- set m = ${copy({ content: `${previous}.content + ${between} + m.content` }, "instruction")} %}`,
        `{%- set ${done} = ${done}[:-1] %}`,
      );
    },
  };
}
