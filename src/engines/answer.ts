import { readJson } from "../chat/json.ts";
import { isJsonArray, isJsonObject } from "../jinja/json.ts";
import { quote } from "../jinja/visible.ts";
import type { EngineResult, NotRendered } from "./engine.ts";
import { shortened } from "./limits.ts";
import type { Line } from "./line-process.ts";

export function crashed(message: string): NotRendered {
  return { status: "crashed", message };
}

export function isIdList(value: unknown): value is readonly number[] {
  return isJsonArray(value) && value.every((id) => Number.isSafeInteger(id) && Number(id) >= 0);
}

/** Reads a list of ids, `{ids, text}` with either or both, `{error, line?}` or `{skip}`. */
export function resultOf(line: Line): EngineResult {
  if ("failure" in line) return crashed(line.failure);
  const answer = readJson(line.text.trim());
  if (isIdList(answer)) return { status: "rendered", ids: answer };
  const { ids, text, error, skip, line: errorLine } = isJsonObject(answer) ? answer : {};
  if (typeof error === "string") {
    return { status: "refused", message: shortened(error), ...(typeof errorLine === "number" && { line: errorLine }) };
  }
  if (typeof skip === "string") return { status: "skipped", message: shortened(skip) };
  if (isIdList(ids)) return { status: "rendered", ids, ...(typeof text === "string" && { text }) };
  if (ids == null && typeof text === "string") return { status: "rendered", text };
  return crashed(`answered ${quote(line.text)}, which is neither a list of ids nor {"ids"}, {"error"} or {"skip"}`);
}
