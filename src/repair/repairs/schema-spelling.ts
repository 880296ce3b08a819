import type { Repair } from "../repair.ts";
import { SAMPLES } from "../../conversation/samples.ts";
import { jsonSpellings } from "../json-spelling.ts";

export const schemaSpelling: Repair = {
  id: "schema-spelling",
  purpose: "agent",
  summary: "A parameter's list of types is printed as JSON",
  rules: ["python-spelling", "render-crash"],
  shownBy: [SAMPLES.listedTypes],
  propose: jsonSpellings,
};
