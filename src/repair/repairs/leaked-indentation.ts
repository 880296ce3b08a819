import type { Repair } from "../repair.ts";
import { SAMPLES, SCHEMA_SAMPLES } from "../../conversation/samples.ts";
import { indentation } from "../../checks/contract/rules/indentation-leak.ts";
import { literal, replacing } from "../edits.ts";

export const leakedIndentation: Repair = {
  id: "leaked-indentation",
  purpose: "chat",
  summary: "The source's indentation stays out of the prompt",
  rules: ["indentation-leak"],
  shownBy: ({ prober }) =>
    [SAMPLES.systemDialogue, SAMPLES.answered, ...Object.values(SCHEMA_SAMPLES)].map(
      (each) => prober.probe(each).request,
    ),
  mayChange: () => true,
  *propose({ draft }) {
    const edits = indentation(draft.source).map((range) => {
      const code = draft.code(range);
      const isBeforeTag = code.trim() === "" && draft.text[range.end] === "{";
      // A dash would take a line feed with it, which may be part of the format.
      if (isBeforeTag && !code.includes("\n") && /[%#]\}\n$/.test(draft.text.slice(0, range.start)))
        return replacing({ start: range.end + 2, end: range.end + 2 }, "-");
      const breaks = code.replaceAll(/[ \t]/g, "");
      if (isBeforeTag && breaks !== "" && draft.text.startsWith("{{ ", range.end))
        return replacing(
          { ...range, end: range.end + 2 },
          `${code}{{- ${literal(breaks)} }}${code.slice(code.lastIndexOf("\n"))}{{-`,
        );
      return replacing(
        range,
        code.replace(/^\s*/, (space) => space.replaceAll(/[ \t]/g, "")),
      );
    });
    yield draft.editing(...edits);
  },
};
