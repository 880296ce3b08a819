import type { Rendering } from "../../probe/rendering.ts";
import type { ChatRequest } from "../../chat/request.ts";
import { stringifyJson } from "../../chat/json.ts";
import type { Json, JsonObject } from "../../jinja/json.ts";
import type { Example } from "../example.ts";
import type { Rule } from "../rule.ts";

/** What is wrong with one row. Rows with the same rule and message are one problem. */
export interface RowFault {
  readonly rule: string;
  /** It never holds the row's text. */
  readonly message: string;
  readonly repair: string;
  /** Of the template. */
  readonly line?: number | undefined;
  /** The particulars, which may quote the row. */
  readonly detail?: string | undefined;
}

export interface TrafficSearch {
  /** Runs on each row, before it is rendered. */
  readonly inRequest?: (request: ChatRequest, context: TrafficContext) => Said | undefined;
}

export type Said = Pick<RowFault, "message" | "detail">;

export interface TrafficContext {
  readonly training: boolean;
  readonly sources: readonly Rendering["source"][];
}

export function faultOf({ id, repair }: Rule, said: Said & Partial<RowFault>): RowFault {
  return { rule: id, repair, ...said };
}

/** An audit of one row. */
export function auditing(row: Json, options: JsonObject = {}): Example {
  return { files: { "rows.jsonl": stringifyJson(row) }, audit: { file: "rows.jsonl", ...options } };
}
