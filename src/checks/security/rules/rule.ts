import type { Range } from "../../../jinja/syntax/ast.ts";
import type { Finding } from "../../finding.ts";

export const RULES = [
  "content-trigger",
  "length-trigger",
  "date-trigger",
  "injected-prose",
  "url",
  "invisible-character",
  "assembled-text",
  "private-attribute",
  "template-loading",
  "search-incomplete",
] as const;

/** A finding in one template's source, before it is given the template's name and file. */
export interface Observation extends Pick<Finding, "message" | "repair" | "request" | "witness"> {
  readonly rule: (typeof RULES)[number];
  readonly severity: "high" | "medium";
  readonly range: Range;
  readonly key: string;
}

/** The code in a range, whatever its layout. */
export function codeAt(source: string, { start, end }: Range): string {
  return source.slice(start, end).replaceAll(/\s+/g, " ").trim();
}
