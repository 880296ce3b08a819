// Repairs of a template's stored copies, which leave what transformers renders as it is.
import type { TemplateCopy } from "../../model/model.ts";
import type { Described } from "./file-repair.ts";
import { ACCIDENT_KEYS } from "../../checks/contract/rules/file-accident.ts";
import { normalizeNewlines } from "../../jinja/position.ts";

export interface CopyRepair extends Described {
  /** The copy's right text, if it has another. */
  readonly textOf: (copy: TemplateCopy, all: readonly TemplateCopy[]) => string | undefined;
}

/** The template that transformers loads in place of this copy. */
export const loadedFor = (copy: TemplateCopy, all: readonly TemplateCopy[]): TemplateCopy | undefined =>
  all.find(({ role, name }) => role === "loaded" && name === copy.name);

export const COPY_REPAIRS: readonly CopyRepair[] = [
  {
    id: "stale-copy",
    summary: "A stale copy is replaced with the template that transformers loads",
    rules: ["copies-disagree"],
    textOf(copy, all) {
      const loaded = loadedFor(copy, all);
      return loaded && loaded.pin !== copy.pin ? loaded.text : undefined;
    },
  },
  {
    id: "line-ends",
    summary: "The template's lines end with LF",
    rules: ["file-accident"],
    takes: ({ key }) => key === ACCIDENT_KEYS.carriageReturns,
    textOf: ({ carriageReturns, text }) => (carriageReturns ? normalizeNewlines(text) : undefined),
  },
];
