import { MISHANDLED, type Repair } from "../repair.ts";
import { SAMPLES } from "../../conversation/samples.ts";
import { printsNames } from "../../probe/names.ts";
import type { Words } from "../preamble.ts";
import { when } from "../edits.ts";
import { labelledById } from "./result-labels.ts";

export const parallelCalls: Repair = {
  id: "parallel-calls",
  purpose: "agent",
  summary: "Each of a message's calls gets a turn of its own",
  rules: MISHANDLED,
  shownBy: [SAMPLES.parallelCalls],
  *propose({ draft, trial }) {
    const isNamed = printsNames(trial.prober, "assistant");
    for (const empty of ["''", "none"]) {
      const later = (call: string, copy: Words["copy"]): string =>
        isNamed
          ? copy({ content: empty, tool_calls: `[${call}]` }, "instruction")
          : `{'role': m.role, 'content': ${empty}, 'tool_calls': [${call}]}`;
      const split = draft.adding({
        stage: "split",
        comment: "A turn holds one call, so each further call is a turn of its own.",
        lines: ({ done, copy }) =>
          when(
            "m.tool_calls and m.tool_calls | length > 1",
            `{%- set ${done} = ${done} + [${copy({ tool_calls: "m.tool_calls[:1]" }, "call")}] %}`,
            "{%- for further in m.tool_calls[1:-1] %}",
            `    {%- set ${done} = ${done} + [${later("further", copy)}] %}`,
            "{%- endfor %}",
            `{%- set m = ${later("m.tool_calls[-1]", copy)} %}`,
          ),
      });
      // A template that knew one call at a time may label every result with the latest.
      yield* labelledById(split, trial);
      yield split;
    }
  },
};
