import type { Repair } from "../repair.ts";
import { keyOf, replacing } from "../edits.ts";
import { mediaSamples } from "../samples.ts";

export const partTest: Repair = {
  id: "part-test",
  purpose: "agent",
  summary: "A loop over parts asks each part for its type, not the list",
  rules: ["field-lost"],
  shownBy: (trial) => mediaSamples(trial, "user"),
  *propose({ draft }) {
    for (const loop of draft.nodes.filter((node) => node.type === "For")) {
      const lists = draft
        .within(loop)
        .flatMap((node) => ("object" in node && keyOf(node) === "type" ? [node.object] : []))
        .filter((owner) => draft.code(owner) === draft.code(loop.iterable));
      if (lists.length > 0) yield draft.editing(...lists.map((list) => replacing(list, draft.code(loop.target))));
    }
  },
};
