import { ACCIDENT_KEYS } from "../../checks/contract/rules/file-accident.ts";
import type { Repair } from "../repair.ts";
import { SAMPLES } from "../../conversation/samples.ts";

export const byteOrderMark: Repair = {
  id: "byte-order-mark",
  purpose: "chat",
  summary: "The byte order mark is removed, so prompts no longer start with it",
  rules: ["file-accident"],
  takes: ({ key }) => key === ACCIDENT_KEYS.byteOrderMark,
  shownBy: ({ prober }) => [SAMPLES.plain, SAMPLES.tools].map((each) => prober.probe(each).request),
  mayChange: () => true,
  propose: ({ draft }) => [draft.editing({ start: draft.start, end: draft.start + 1, text: "" })],
};
