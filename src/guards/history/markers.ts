import type { ChatRequest } from "../../chat/request.ts";
import { isBarred, markersOf } from "../../conversation/markers.ts";
import { fieldName, valueAt } from "../../conversation/paths.ts";
import { quote } from "../../jinja/visible.ts";
import { readableTexts } from "../readings.ts";
import { HistoryError } from "./error.ts";
import { isJsonArray, type Json, type JsonPath } from "../../jinja/json.ts";

/**
 * The guard has no tokenizer, so unless it is told the model's `tokens` it goes by the one shape that is never prose.
 * It then looks only where a server makes text of something else: applications put `<|image_1|>` in strings on purpose.
 */
export function assertNoControlTokens(request: ChatRequest, tokens: readonly string[] | undefined): void {
  const texts = readableTexts(request).filter(({ path }) => tokens ?? isRewritten(request, path));
  for (const { path, text } of texts) {
    const token = tokens ? tokens.find((each) => text.includes(each)) : markersOf(text).find(isBarred);
    if (token === undefined) continue;
    const [list, index, ...rest] = path;
    const problem = `holds ${quote(token)}, which a server may read as a control token; remove it, or list the tokens to refuse in the policy's "controlTokens" ([] for none)`;
    throw list === "messages"
      ? new HistoryError("control-token", Number(index), `${fieldName(rest) || "a key"} ${problem}`)
      : new HistoryError("control-token", undefined, `${fieldName(path)} ${problem}`);
  }
}

/** Within content that is given as parts, or arguments that are given as JSON text. */
function isRewritten(request: ChatRequest, path: JsonPath): boolean {
  const holder = (key: string): Json | undefined => valueAt(request, path.slice(0, path.indexOf(key) + 1));
  if (path[0] !== "messages") return false;
  if (path[2] === "content") return isJsonArray(holder("content"));
  return path[2] === "tool_calls" && typeof holder("arguments") === "string";
}
