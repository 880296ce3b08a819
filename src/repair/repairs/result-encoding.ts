import type { Repair } from "../repair.ts";
import { SAMPLES } from "../../conversation/samples.ts";
import { isAmong, onceCallsRender } from "../samples.ts";
import { rangesOf } from "../values.ts";
import { contains } from "../../explore/decisions.ts";
import { replacing } from "../edits.ts";

export const resultEncoding: Repair = {
  id: "result-encoding",
  purpose: "agent",
  summary: "A result that is text already is not escaped as JSON again",
  rules: ["field-escaped"],
  takes: ({ request }) => isAmong([SAMPLES.awkwardResult], request),
  shownBy: (trial) => [SAMPLES.awkwardResult, ...onceCallsRender(trial, SAMPLES.stringArguments)],
  *propose({ draft, faults }) {
    const encoders = draft.nodes.flatMap((node) =>
      node.type === "Filter" &&
      node.name === "tojson" &&
      rangesOf(faults).some((range) => contains(range, node) || contains(node, range))
        ? [node]
        : [],
    );
    for (const encoder of encoders) {
      const [value, encoded] = [draft.code(encoder.operand), draft.code(encoder)];
      yield draft.editing(replacing(encoder, `(${value} if ${value} is string else ${encoded})`));
      // Words that need no escape were sound between their quotes, and keep them.
      const isEscaped = `${encoded} | length > ${value} | length + 2`;
      yield draft.editing(replacing(encoder, `(${value} if ${value} is string and ${isEscaped} else ${encoded})`));
    }
  },
};
