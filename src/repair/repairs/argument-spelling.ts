import type { Repair } from "../repair.ts";
import { SAMPLES } from "../../conversation/samples.ts";
import { asJson, jsonSpellings } from "../json-spelling.ts";
import { printsCalls } from "../tool-syntax.ts";
import { keyOf } from "../edits.ts";

export const argumentSpelling: Repair = {
  id: "argument-spelling",
  purpose: "agent",
  summary: "Arguments that are not text are printed as JSON",
  rules: ["python-spelling", "render-crash"],
  shownBy: [
    SAMPLES.result,
    SAMPLES.nullContent,
    SAMPLES.typedArguments,
    SAMPLES.nestedArguments,
    SAMPLES.parallelCalls,
  ],
  uncovers: true,
  *propose(site) {
    const { draft } = site;
    if (!printsCalls(draft.source)) return;
    // A template that joins the arguments to text does so for a first call and for a later one.
    const joined = draft.nodes.filter(
      (node) => keyOf(node) === "arguments" && draft.around(node)[0]?.type === "Binary",
    );
    if (joined.length > 0) yield asJson(draft, joined);
    yield* jsonSpellings(site);
  },
};
