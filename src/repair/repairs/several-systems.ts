import { MISHANDLED, type Repair } from "../repair.ts";
import { SAMPLES } from "../../conversation/samples.ts";
import { merging } from "../merging.ts";

export const severalSystems: Repair = {
  id: "several-systems",
  purpose: "agent",
  summary: "System messages in a row are joined into one",
  rules: [...MISHANDLED, "role-confused", "field-doubled"],
  shownBy: [SAMPLES.severalSystems],
  propose: ({ draft, trial }) => merging("system", trial).map((step) => draft.adding(step)),
};
