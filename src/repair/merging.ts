import { when } from "./edits.ts";
import type { Step } from "./preamble.ts";

/** The step that joins a message to the one before it, where both have `role`. */
export function merging(role: string, asParts: boolean): Step {
  return {
    stage: "merge",
    comment: `Two ${role} messages in a row are one.`,
    lines({ done, copy }) {
      const previous = `${done}[-1]`;
      const isJoinable = (message: string): string =>
        `${message}.role == '${role}' and ${message}.content and ${message}.content is ${asParts ? "not " : ""}string`;
      const between = asParts ? "[{'type': 'text', 'text': '\\n\\n'}]" : "'\\n\\n'";
      return when(
        `${done} and ${isJoinable("m")} and ${isJoinable(previous)}`,
        `{%- set m = ${copy({ content: `${previous}.content + ${between} + m.content` }, "instruction")} %}`,
        `{%- set ${done} = ${done}[:-1] %}`,
      );
    },
  };
}
