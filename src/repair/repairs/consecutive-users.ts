import { MISHANDLED, type Repair } from "../repair.ts";
import { SAMPLES } from "../../conversation/samples.ts";
import { merging } from "../merging.ts";

export const consecutiveUsers: Repair = {
  id: "consecutive-users",
  purpose: "agent",
  summary: "User messages in a row are joined into one turn",
  rules: [...MISHANDLED, "role-confused", "turn-unclosed"],
  shownBy: [SAMPLES.consecutiveUsers],
  propose: ({ draft, trial }) => merging("user", trial).map((step) => draft.adding(step)),
};
