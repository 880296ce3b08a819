import type { EngineResult } from "../../engines/engine.ts";
import { firstDifference } from "../../probe/difference.ts";
import type { Answer } from "../golden/golden.ts";

/** `unrecorded`: the answer lacks the ids, or else the text, that the engine gave. */
export type DifferenceKind = "crashed" | "refused" | "accepted" | "ids" | "text" | "unrecorded";

/** How an engine's result differs from an answer, if it does. Ids are what the model reads, so they decide. */
export function engineDifference(result: EngineResult, expected: Answer): DifferenceKind | undefined {
  if (result.status === "skipped") return undefined;
  if (result.status === "crashed") return "crashed";
  // Engines word their errors differently, so any two refusals agree.
  if (result.status !== "rendered") return expected.error === undefined ? "refused" : undefined;
  if (expected.error !== undefined) return "accepted";
  if (result.ids && !expected.ids) return "unrecorded";
  if (result.ids && expected.ids) return firstDifference(result.ids, expected.ids) === -1 ? undefined : "ids";
  if (result.text === undefined || expected.text === undefined) return "unrecorded";
  return result.text === expected.text ? undefined : "text";
}

export function withoutIds(result: EngineResult): EngineResult {
  return result.status === "rendered" ? { ...result, ids: undefined } : result;
}
