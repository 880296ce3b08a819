import type { ChatRequest } from "../../chat/request.ts";
import { isBarred, markersOf } from "../../conversation/markers.ts";
import { fieldName } from "../../conversation/paths.ts";
import { quote } from "../../jinja/visible.ts";
import { readableTexts } from "../readings.ts";
import { HistoryError } from "./error.ts";

/** The guard has no tokenizer, so unless it is told the model's `tokens` it goes by the one shape that is never prose. */
export function assertNoControlTokens(request: ChatRequest, tokens: readonly string[] | undefined): void {
  for (const { path, text } of readableTexts(request)) {
    const token = tokens ? tokens.find((each) => text.includes(each)) : markersOf(text).find(isBarred);
    if (token === undefined) continue;
    const [list, index, ...rest] = path;
    const problem = `holds ${quote(token)}, which a server may read as a control token; remove it, or list the model's own tokens in the policy's "controlTokens"`;
    throw list === "messages"
      ? new HistoryError("control-token", Number(index), `${fieldName(rest) || "a key"} ${problem}`)
      : new HistoryError("control-token", undefined, `${fieldName(path)} ${problem}`);
  }
}
