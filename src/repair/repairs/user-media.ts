import { MISHANDLED, type Repair } from "../repair.ts";
import { literal, when } from "../edits.ts";
import { hasMediaIn, mediaSamples } from "../samples.ts";
import { printsCalls } from "../tool-syntax.ts";
import { IS_PARTS } from "./text-parts.ts";

/** What a reply holds is the assistant's own, and cannot be given to the user. */
const ROLES = ["system", "tool"];

export const userMedia: Repair = {
  id: "user-media",
  purpose: "agent",
  summary: "Media that only a user's turn can hold follow their message in one",
  rules: [...MISHANDLED, "field-escaped"],
  takes: ({ note, request }) => !note && request !== undefined && ROLES.some((role) => hasMediaIn(request, role)),
  shownBy: (trial) => ROLES.flatMap((role) => mediaSamples(trial, role)),
  *propose({ draft, trial }) {
    if (draft.text.includes(".media = ") || mediaSamples(trial, "user").some((request) => !trial.text({ request })))
      return;
    const sets = printsCalls(draft.source) ? [ROLES, ...ROLES.map((role) => [role])] : [["system"]];
    const parts = (filter: string): string => `m.content | ${filter}('type', 'equalto', 'text') | list`;
    const texts = [parts("selectattr"), `${parts("selectattr")} | map(attribute='text') | join('\\n')`];
    for (const [roles, text] of texts.flatMap((each) => sets.map((some) => [some, each] as const))) {
      const whose = roles.length > 1 ? `in [${roles.map(literal).join(", ")}]` : `== ${literal(roles.join())}`;
      yield draft.adding(
        {
          stage: "media",
          comment: `The media of a ${roles.join(" or ")} message are set aside.`,
          state: "media=[]",
          lines: ({ state, copy }) =>
            when(
              `m.role ${whose} and ${IS_PARTS} and ${parts("rejectattr")}`,
              `{%- set ${state}.media = ${state}.media + (${parts("rejectattr")}) %}`,
              `{%- set m = ${copy({ content: text }, roles.includes("tool") ? "result" : "instruction")} %}`,
            ),
        },
        {
          stage: "after",
          comment: "Media that were set aside follow in a user's turn, once all the messages of that role are in.",
          lines: ({ state, done }) =>
            when(
              `${state}.media and (loop.last or loop.nextitem.role != messages[loop.index0].role)`,
              `{%- set ${done} = ${done} + [m] %}`,
              `{%- set m = {'role': 'user', 'content': ${state}.media} %}`,
              `{%- set ${state}.media = [] %}`,
            ),
        },
      );
    }
  },
};
