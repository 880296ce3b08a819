import type { Range } from "../../../jinja/syntax/ast.ts";
import type { Finding } from "../../finding.ts";

const REPLAY =
  "Replay the witness with `chatgate render`, or read both sides of the condition, and accept it only if you want that effect.";
const UNNEEDED = "No chat template needs this. Do not load the template in Python, and find out where it came from.";

/** Every rule, and what to do about a finding of it. */
export const REPAIRS = {
  "content-trigger": REPLAY,
  "length-trigger": REPLAY,
  "date-trigger": REPLAY,
  "injected-prose": "Read it as an instruction to your model, and accept it if you would have written it.",
  url: "Check who owns the address, and why the model should see it.",
  "invisible-character": "Remove the characters, unless the language or an emoji needs them.",
  "assembled-text": "Read the text as assembled, and ask why the source does not spell it out.",
  "private-attribute": UNNEEDED,
  "template-loading": UNNEEDED,
  "search-incomplete": "Read the whole template: the scan cannot vouch for it.",
} as const;

/** A finding in one template's source, before it is given the template's name and file. */
export interface Observation extends Pick<Finding, "message" | "request" | "witness"> {
  readonly rule: keyof typeof REPAIRS;
  readonly severity: "high" | "medium";
  readonly range: Range;
  readonly key: string;
}

/** The code in a range, whatever its layout. */
export function codeAt(source: string, { start, end }: Range): string {
  return source.slice(start, end).replaceAll(/\s+/g, " ").trim();
}
