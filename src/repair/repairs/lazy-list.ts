import type { Repair } from "../repair.ts";
import { SAMPLES } from "../../conversation/samples.ts";

const LAZY_FILTERS = ["map", "select", "reject", "selectattr", "rejectattr"];

export const lazyList: Repair = {
  id: "lazy-list",
  purpose: "agent",
  summary: "What a filter yields is made a list before it is printed as JSON",
  rules: ["render-crash"],
  shownBy: [SAMPLES.tools, SAMPLES.result],
  uncovers: true,
  *propose({ draft }) {
    const lazy = draft.nodes.flatMap((node) =>
      node.type === "Filter" &&
      node.name === "tojson" &&
      node.operand.type === "Filter" &&
      LAZY_FILTERS.includes(node.operand.name)
        ? [node.operand]
        : [],
    );
    yield draft.editing(...lazy.map(({ end }) => ({ start: end, end, text: " | list" })));
  },
};
