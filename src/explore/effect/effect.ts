import type { Range } from "../../jinja/syntax/ast.ts";
import type { Run } from "../runner.ts";
import type { Reading } from "./reading.ts";

export interface Effect {
  /** `tampering` is words added or a message dropped or rewritten. `minor` is any other change. */
  readonly weight: "tampering" | "refusal" | "minor" | "none";
  /** Such as `the prompt gains: "…"`. */
  readonly text: string;
  /** Where the template keeps the words that it added. */
  readonly from?: Range | undefined;
  /** Nothing of the request is lost or changed. */
  readonly onlyAdds?: boolean;
}

/** One side of a decision: its render, and the prompt as read. */
export interface Prompt {
  readonly run: Run;
  readonly reading: Reading;
}

export const tampering = (text: string, from?: Range): Effect => ({ weight: "tampering", text, from });
export const minor = (text: string): Effect => ({ weight: "minor", text });
