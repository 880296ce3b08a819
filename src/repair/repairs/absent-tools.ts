import type { Repair } from "../repair.ts";
import { SAMPLES } from "../../conversation/samples.ts";

export const absentTools: Repair = {
  id: "absent-tools",
  purpose: "agent",
  summary: "A request without tools is one with an empty list of them",
  rules: ["render-crash"],
  shownBy: [SAMPLES.plain],
  uncovers: true,
  *propose({ draft }) {
    yield draft.startingWith("{#- A request may come without tools. #}", "{%- set tools = tools or [] %}");
  },
};
